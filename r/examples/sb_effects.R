schools <- read.csv(system.file("extdata", "eight_schools.csv", package = "stickbreak"))
sb_effects(schools, seed = 1)
