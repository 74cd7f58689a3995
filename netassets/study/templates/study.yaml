# A netassets study. Only `cohorts` is required. Paths start from this file's folder.
# In this folder, `netassets check .` reads and validates it, and `netassets run .` gives the verdict.
name: my study

# One disease per study, since its cohorts are corrected together and pooled.
cohorts:
  first:
    expression: first/expression.tsv    # genes x samples
    clinical: first/clinical.tsv        # sample; then time and event, or outcome (poor/good)
  # second:
  #   geo: GSE2034                      # downloaded, with its platform table
  #   series_table: true                # its outcomes are in a table on its GEO page
  #   outcome: {time: time to relapse or last follow-up (months), event: relapse (1=True), unit: months}

# Poor: an event before `poor_before` years. Good: no event in the first `good_after` years.
# Left out, the window is five years if that gives usable classes, and otherwise `auto`: chosen from follow-up.
# `unit` is that of the times: years, months, weeks or days.
# outcome: {time: time, event: event, unit: years, poor_before: 5, good_after: 5}
# Or ready-made classes, the positive one's label first:
# outcome: {column: response, positive: 1, labels: [responder, non-responder]}

# Clinical columns known at diagnosis, to ask whether expression adds anything to them.
# covariates: [age, grade, er]
# Clinical columns within whose groups the same predictions are judged again.
# subgroups: [er]

networks:
  ppi: {string: "12.0"}                 # downloaded once; or a file of gene pairs, or {biogrid: 3.4.149}
  ce: {coexpression: auto}              # as many edges as ppi; or a number of neighbours

# A stage that is left out runs at moderate settings, with its controls.
# One that is written out does what it says and no more, and `false` turns it off.
#
# experiments:
#   main:
#     features: [gene, ppi_edge, ppi_shuffled_edge, ce_edge]   # the first is the baseline
#     classifiers: [rf]
#     folds: 5
#     repeats: auto   # 10 to 40, more for fewer patients; or a number
# robustness: {features: [gene, ppi_edge], splits: 20, forests: 50, trees: 300}
# biomarkers: {features: [gene, ppi_edge], bootstraps: 1000, trees: 1000, top_genes: 500}
# transfer: {features: [gene, ppi_edge]}
# model: {features: combined}

seed: 0
results: results
