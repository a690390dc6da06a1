sb_report(sb_elicit(50, clusters = 5), tempfile(fileext = ".html"))
