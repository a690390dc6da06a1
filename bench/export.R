# Writes the public data sets of the benchmarks, which belong to their R packages, into a folder.
# Rscript export.R FOLDER
save_as <- function(data, name) write.csv(data, file.path(commandArgs(TRUE), name), row.names = FALSE)

# SAT12 is from the TESTFACT manual (Wood et al. 2003). It is scored by the published key, and 8 means no answer.
answers <- mirt::SAT12
answers[answers == 8] <- NA
key <- c(1, 4, 5, 2, 3, 1, 2, 1, 3, 1, 2, 4, 2, 1, 5, 3, 4, 4, 1, 4, 3, 3, 4, 1, 3, 5, 1, 3, 1, 5, 4, 5)
save_as(mirt::key2binary(answers, key), "sat12.csv")
save_as(metadat::dat.bangertdrowns2004[c("id", "yi", "vi")], "bangertdrowns2004.csv")
for (name in c("raudenbush1985", "hackshaw1998", "konstantopoulos2011", "assink2016")) {
  save_as(getExportedValue("metadat", paste0("dat.", name))[c("yi", "vi")], paste0(name, "-effects.csv"))
}
save_as(datasets::faithful["eruptions"], "eruptions.csv")
