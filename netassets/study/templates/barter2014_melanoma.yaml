# Barter, Schramm, Mann and Yang (2014), BMC Systems Biology: do network-based biomarkers improve on
# single genes? This is its melanoma study. `netassets check FILE` downloads the data and counts the classes.
name: barter2014 melanoma
protocol: barter2014                    # the paper's full settings; keys written here override them

cohorts:
  # 79 stage III melanomas. The paper used GSE53118, an earlier series of 79 from the same institute.
  # This one is named because public analyses show its characteristics' names and values. To use the
  # paper's, write it here: if its names differ, `netassets check FILE` lists the right ones.
  # The download has been tested only against a stand-in server.
  melanoma:
    geo: GSE54467
    batch_column: false   # the paper corrects for no batches
    placeholders: false   # and takes the values as published

# Poor: died of melanoma within 1 year of surgery. Good: alive after 4 years with no sign of relapse (NSR).
# The paper has 22 poor and 25 good patients.
# The time runs from the banking of the tumour, not from the primary melanoma.
outcome:
  endpoint: melanoma-specific survival
  time: survival from stage iii tumour banked (months)
  unit: months
  event: patient last status
  event_values:
    Dead Melanoma: 1
    Dead Not Melanoma: 0
    Dead Cause Unknown: 0
    Alive NSR: 0
    Alive with Melanoma: 0
    Alive Status Unknown: 0
  relapse: patient last status          # the good class needs a 0 here
  relapse_values:
    Alive NSR: 0
    Alive with Melanoma: 1
    Dead Melanoma: 1
    Dead Not Melanoma: null
    Dead Cause Unknown: null
    Alive Status Unknown: null
  poor_before: 1
  good_after: 4

networks:
  # A stand-in: the paper used iRefWeb (21,049 edges) and the commercial MetaCore (16,202).
  # To use an iRefWeb or iRefIndex export, write `ppi: irefweb.mitab.txt`.
  ppi: {string: "12.0", min_score: 900}

seed: 0
results: results-melanoma
