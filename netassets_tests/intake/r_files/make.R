# Writes the cohort of cohort_samples.py as R users store it. Run in this folder: Rscript make.R
suppressMessages({ library(Biobase); library(SummarizedExperiment); library(edgeR); library(DESeq2) })

values <- matrix(c(5.5, 6.25, 7, 8.125, 9, NA, 4.75, 6.5, 12.5, 11, 10.25, 13), 3, byrow = TRUE,
                 dimnames = list(c("BRCA1", "ESR1", "TP53"), paste0("P", 1:4)))
patients <- data.frame(time = c(2.5, 2.5, 6.75, 5), event = factor(c("dead", "alive", "alive", "dead")),
                       age = c(50L, NA, 47L, 70L), site = c("Zürich", NA, "Oslo", "Oslo"),
                       seen = as.Date(c("2020-01-31", NA, "2021-06-01", "2019-12-24")), row.names = colnames(values))
counts <- matrix(c(100L, 200L, 300L, 400L, 50L, 0L, 70L, 80L, 850L, 800L, 630L, 520L), 3, byrow = TRUE,
                 dimnames = dimnames(values))

saveRDS(values, "matrix.rds")
saveRDS(t(values), "samples_in_rows.rds", compress = "xz", version = 2)
saveRDS(data.frame(gene = rownames(values), values, row.names = NULL), "data_frame.rds", compress = FALSE)
saveRDS(patients, "patients.rds")
saveRDS(cbind(patients, t(values)), "one_table.rds")
saveRDS(unname(values), "no_names.rds")
saveRDS(c(a = 1, b = 2), "vector.rds")
pheno <- patients[4:1, ]
save(values, pheno, file = "two_objects.RData", compress = "bzip2")
saveRDS(DGEList(counts, samples = patients), "dge_list.rds")

by_probe <- values
rownames(by_probe) <- c("204531_s_at", "205225_at", "201746_at")
probes <- data.frame(`Gene Symbol` = rownames(values), row.names = rownames(by_probe), check.names = FALSE)
saveRDS(ExpressionSet(by_probe, AnnotatedDataFrame(patients), AnnotatedDataFrame(probes)), "expression_set.rds")

described <- DataFrame(patients, treatments = I(list("a", c("b", "c"), NULL, "d")))
assays <- list(counts = counts, logged = values)
saveRDS(SummarizedExperiment(assays, colData = described), "experiment.rds")
ranges <- GRanges("chr1", IRanges(1:3, width = 9), label = rownames(values))
names(ranges) <- c("x1", "x2", "x3")
saveRDS(SummarizedExperiment(list(unname(values)), rowRanges = ranges, colData = described), "ranged.rds")

saveRDS(DESeqDataSetFromMatrix(counts, patients, ~event), "deseq.rds")
saveRDS(SummarizedExperiment(list(Matrix::Matrix(counts, sparse = TRUE)), colData = patients), "sparse.rds")
numbered <- `rownames<-`(counts, NULL)
saveRDS(DGEList(numbered, samples = patients, genes = data.frame(Symbol = rownames(counts))), "dge_genes.rds")
saveRDS(new("EList", list(E = values, weights = counts, targets = patients)), "e_list.rds")
probes <- data.frame(gene_assignment = paste("NM_1 //", rownames(values), "// a gene"), row.names = 8000001:8000003)
survival <- cbind(patients, os = survival::Surv(patients$time, patients$event == "dead"))
saveRDS(ExpressionSet(`rownames<-`(values, rownames(probes)), AnnotatedDataFrame(survival), AnnotatedDataFrame(probes)),
        "assigned.rds")

saveRDS(values, "ascii.rds", ascii = TRUE)
saveRDS(`storage.mode<-`(values, "character"), "text_matrix.rds")
saveRDS(as.data.frame(t(rbind(values - 1, values + 1))), "genes_twice.rds")
pheno <- data.frame(id = c(rownames(patients), "P5"), patients[c(1:4, 1), ], row.names = NULL)[5:1, ]
fit <- prcomp(t(counts))
helper <- function(x) x + 1
save(values, pheno, fit, helper, file = "workspace.RData")
relapses <- patients["time"] / 2
save(values, patients, relapses, file = "two_tables.RData")
