# Writes moderated_cosinor.tsv: made-up values, and limma's p-values for them. Run it in this folder.
library(limma)
set.seed(1)
times <- rep(seq(0, 20, 4), each = 2)
level <- runif(120, 2, 12)
sd <- sqrt(4 / rchisq(120, 4)) * exp(-level / 6)
wave <- outer(runif(120, 0, 24), times, function(peak, t) cos(2 * pi * (t - peak) / 24))
values <- round(level + runif(120)^3 * wave + sd * matrix(rnorm(120 * 12), 120), 3)
colnames(values) <- times
design <- cbind(1, cos(2 * pi * times / 24), sin(2 * pi * times / 24))
fit <- eBayes(lmFit(values, design), trend = TRUE)
p <- topTable(fit, coef = 2:3, number = Inf, sort.by = "none")$P.Value
write.table(cbind(p = signif(p, 9), values), "moderated_cosinor.tsv", sep = "\t", quote = FALSE, row.names = FALSE)
