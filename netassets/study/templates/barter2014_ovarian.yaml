# Barter, Schramm, Mann and Yang (2014), BMC Systems Biology: do network-based biomarkers improve on
# single genes? This is its ovarian cancer study. `netassets check FILE` downloads the data and counts the classes.
name: barter2014 ovarian
protocol: barter2014                    # the paper's full settings; keys written here override them

cohorts:
  # Bonome et al. (2008), on GPL96. The characteristics' names and values are those that several public
  # analyses of this series use. The download has been tested only against a stand-in server.
  ovarian:
    geo: GSE26712
    batch_column: false   # the paper corrects for no batches
    placeholders: false   # and takes the values as published
    keep: {tissue: Late-stage high-grade ovarian cancer}   # 185 tumours, without the 10 normal samples

# Poor: died within 2 years of surgery. Good: lived for 3 years or more.
# The paper has 39 poor and 33 good patients. It does not list them, and this rule classes more than that.
outcome:
  endpoint: disease-specific survival
  time: survival years
  event: status
  event_values:
    DOD (dead of disease): 1
    AWD (alive with disease): 0
    NED (no evidence of disease): 0
  unit: years
  poor_before: 2
  good_after: 3

networks:
  # A stand-in: the paper used iRefWeb (21,049 edges) and the commercial MetaCore (16,202).
  # To use an iRefWeb or iRefIndex export, write `ppi: irefweb.mitab.txt`.
  ppi: {string: "12.0", min_score: 900}

seed: 0
results: results-ovarian
