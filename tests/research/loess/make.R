# Writes peaks.tsv: seeded series, and the peak that R finds on each one's default loess curve.
set.seed(1)
designs <- list(seq(0, 24, 4), c(0, 5, 9, 14, 19, 24), seq(0, 48, 4), 0:47)
rows <- NULL
for (t in designs) for (i in 1:8) {
  h <- round(rnorm(length(t)) + cos(t / 3.8 + i), 2)
  fit <- suppressWarnings(loess(h ~ t))
  peak <- optimize(function(x) predict(fit, data.frame(t = x)), range(t), maximum = TRUE)
  rows <- rbind(rows, data.frame(
    times = paste(t, collapse = " "), values = paste(h, collapse = " "),
    peak = peak$maximum, height = peak$objective
  ))
}
write.table(rows, "peaks.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
