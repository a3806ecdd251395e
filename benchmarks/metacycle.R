# Usage: Rscript metacycle.R TABLE METHODS OUTPUT
# TABLE's headers are hours. Writes MetaCycle's results, and prints the CPU seconds that they took.
suppressMessages(library(MetaCycle))
arguments <- commandArgs(trailingOnly = TRUE)
table <- read.delim(arguments[1], check.names = FALSE)
methods <- strsplit(arguments[2], ",")[[1]]
seconds <- system.time(invisible(capture.output(
  result <- meta2d(
    infile = "unused", filestyle = "txt", inDF = table, outputFile = FALSE,
    timepoints = as.numeric(names(table)[-1]), cycMethod = methods,
    outIntegration = if (length(methods) > 1) "onlyIntegration" else "noIntegration"
  )
)))[c("user.self", "sys.self")]
write.table(result[[if (length(methods) > 1) "meta" else methods]], arguments[3],
            sep = "\t", quote = FALSE, row.names = FALSE)
cat(sum(seconds))
