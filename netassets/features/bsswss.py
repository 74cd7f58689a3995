"""`<net>_bsswss`: the hubs whose correlations differ between the classes and agree within them."""

from netassets.catalogue.method import Method
from netassets.features.contract import Selection, Training
from netassets.features.ranking import top_genes
from netassets.features.subnetworks import best_hubs, every_hub, subnetworks_of

items = every_hub


def select(training: Training, method: Method) -> Selection:
    best = best_hubs(training, method).bsswss
    return top_genes(subnetworks_of(training).hubs[best], training, method)
