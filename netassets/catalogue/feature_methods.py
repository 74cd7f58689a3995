"""The feature methods, each declared once.

The study file's keys, the names in the verdict and the report, the citations and the keys of stored work
all follow from these declarations.
"""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from netassets.catalogue.parameters import Parameters
from netassets.core.settings import UpToMillion


@dataclass(frozen=True)
class FeatureMethod:
    """A way to turn expression into what a classifier reads. In its texts, `{}` names its network or sets."""

    name: str
    module: str  # holds its code: see netassets.features.contract
    label: str  # in tables and figures
    meaning: str
    citation: str | None = None
    phrase: str | None = None  # within a sentence, where the label would not read well
    colour: str | None = None  # in figures; by default, the next free one
    parameters: type[Parameters] = Parameters
    version: int = 1  # raise it when the same input gives other numbers
    on_network: bool = False  # named <net>_<name>, and has the control <net>_shuffled_<name>
    on_gene_sets: bool = False  # named <collection>_<name>, and has the control <collection>_shuffled_<name>
    on_signature: bool = False  # named <name>_<signature>, after an entry of the study's `signatures`
    reads_first_network: bool = False  # if the study has one, though its name does not say so
    own_classifier: bool = False
    draws_genes: bool = False  # at random, so the mean score of several fits would use more genes than it may
    control: bool = False  # reads no expression
    gives_probability: bool = True  # of a control, or a method with its own classifier

    @property
    def ranker(self) -> bool:
        return issubclass(self.parameters, Ranking)


class Ranking(Parameters):
    top: UpToMillion = 50


class NetRanking(Ranking):
    netrank_a: Annotated[float, Field(ge=0, lt=1)] | Literal["tuned"] = 0.3


class SignatureSize(Parameters):
    signature_genes: Annotated[int, Field(ge=2, le=1000)] = 50  # at most


ADNAN_2020 = (
    "Adnan N, Lei C, Ruan J (2020). Robust edge-based biomarker discovery improves prediction of breast "
    "cancer metastasis. BMC Bioinformatics 21(Suppl 14):359."
)
BARTER_2014 = (
    "Barter RL, Schramm SJ, Mann GJ, Yang YH (2014). Network-based biomarkers enhance classical approaches "
    "to prognostic gene expression signatures. BMC Systems Biology 8(Suppl 4):S5."
)

_DECLARED = (
    FeatureMethod(
        "gene",
        "netassets.features.gene",
        "single genes",
        "Every gene on its own, with no network.",
        colour="#3a3f47",
    ),
    FeatureMethod(
        "edge",
        "netassets.features.edge",
        "{} edges",
        "The summed expression of each pair of genes linked in the network {}.",
        ADNAN_2020,
        on_network=True,
    ),
    FeatureMethod(
        "modt",
        "netassets.features.modt",
        "top single genes",
        "The genes with the best moderated t, with no network.",
        "Smyth GK (2004). Linear models and empirical Bayes methods for assessing differential expression in "
        "microarray experiments. Statistical Applications in Genetics and Molecular Biology 3:Article 3.",
        phrase="the top single genes",
        colour="#332288",
        parameters=Ranking,
    ),
    FeatureMethod(
        "median",
        "netassets.features.median",
        "{} subnetwork medians",
        "The median expression of the best hubs of {} with their neighbours.",
        BARTER_2014,
        parameters=Ranking,
        on_network=True,
    ),
    FeatureMethod(
        "netrank",
        "netassets.features.netrank",
        "NetRank on {}",
        "The top genes, once their link to outcome is spread along {}.",
        "Winter C et al. (2012). Google goes cancer: improving outcome prediction for cancer patients by "
        "network-based ranking of marker genes. PLoS Computational Biology 8:e1002511.",
        parameters=NetRanking,
        on_network=True,
    ),
    FeatureMethod(
        "taylor",
        "netassets.features.taylor",
        "Taylor on {}",
        "Hub minus neighbour, for the hubs of {} whose correlations differ most by class.",
        "Taylor IW et al. (2009). Dynamic modularity in protein interaction networks predicts breast cancer "
        "outcome. Nature Biotechnology 27:199-204.",
        phrase="Taylor's method on {}",
        parameters=Ranking,
        on_network=True,
    ),
    FeatureMethod(
        "bsswss",
        "netassets.features.bsswss",
        "BSS/WSS hubs of {}",
        "The hubs of {} whose correlations with neighbours best part the classes.",
        BARTER_2014,
        parameters=Ranking,
        on_network=True,
    ),
    FeatureMethod(
        "chuang",
        "netassets.features.chuang",
        "Chuang's subnetworks of {}",
        "The activity of the best subnetworks of {}, grown greedily by mutual information with the class.",
        "Chuang HY, Lee E, Liu YT, Lee D, Ideker T (2007). Network-based classification of breast cancer "
        "metastasis. Molecular Systems Biology 3:140.",
        parameters=Ranking,
        on_network=True,
    ),
    FeatureMethod(
        "mean",
        "netassets.features.set_means",
        "{} set means",
        "The mean expression of each gene set of {}.",
        on_gene_sets=True,
    ),
    FeatureMethod(
        "corg",
        "netassets.features.corg",
        "responsive genes of {}",
        "The activity of the best gene sets of {}, each from those of its genes that part the classes best.",
        "Lee E, Chuang HY, Kim JW, Ideker T, Lee D (2008). Inferring pathway activity toward precise disease "
        "classification. PLoS Computational Biology 4:e1000217.",
        phrase="the responsive genes of {}",
        parameters=Ranking,
        on_gene_sets=True,
    ),
    FeatureMethod(
        "park",
        "netassets.features.park",
        "Park's gene clusters",
        "Means of correlated genes, for a lasso (a published rival).",
        "Park MY, Hastie T, Tibshirani R (2007). Averaged gene expressions for regression. Biostatistics "
        "8:212-227.",
        colour="#999933",
        own_classifier=True,
    ),
    FeatureMethod(
        "feral",
        "netassets.features.feral",
        "FERAL on {}",
        "Neighbourhoods of {}, for a sparse group lasso (a published rival).",
        "Allahyar A, de Ridder J (2015). FERAL: network-based classifier with application to breast cancer "
        "outcome prediction. Bioinformatics 31:i311-i319.",
        on_network=True,
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "combined",
        "netassets.features.combined",
        "combined model",
        "The mean of two forests and two ridge regressions, on genes and the first network's edges, if any.",
        phrase="the combined model",
        colour="#aa4499",
        version=2,
        reads_first_network=True,
        own_classifier=True,
    ),
    FeatureMethod(
        "signature",
        "netassets.features.signature",
        "signature",
        "The mean of a few genes less that of as many that go the other way, chosen in each training part.",
        phrase="the signature",
        colour="#117733",
        parameters=SignatureSize,
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "edge_signature",
        "netassets.features.signature",
        "signature of {} edges",
        "A signature whose genes are those of the most promising edges of {}.",
        phrase="the signature of {} edges",
        parameters=SignatureSize,
        on_network=True,
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "best_gene",
        "netassets.features.best_gene",
        "best single gene",
        "The one gene that goes most clearly with outcome in the training part.",
        phrase="the best single gene",
        colour="#6699cc",
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "random_signature",
        "netassets.features.random_signature",
        "random signature",
        "As many genes as the signature has, drawn at random, each in its direction in the training part.",
        "Venet D, Dumont JE, Detours V (2011). Most random gene expression signatures are significantly "
        "associated with breast cancer outcome. PLoS Computational Biology 7:e1002240.",
        phrase="a random signature",
        colour="#c4b02a",
        draws_genes=True,
        parameters=SignatureSize,
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "published",
        "netassets.features.published",
        "published signature {}",
        "The genes of {}, with their own weights or else each in its direction in the training part.",
        phrase="the published signature {}",
        version=2,
        on_signature=True,
        own_classifier=True,
        gives_probability=False,
    ),
    FeatureMethod(
        "clinical",
        "netassets.features.clinical",
        "clinical data alone",
        "A control: a ridge regression on the clinical columns.",
        version=2,
        colour="#8c6d31",
        control=True,
    ),
    FeatureMethod(
        "cohort",
        "netassets.features.cohort",
        "cohort name alone",
        "A control: how common each class is in the patient's cohort.",
        phrase="the cohort's name alone",
        colour="#98a0aa",
        control=True,
    ),
)
FEATURE_METHODS = {each.name: each for each in _DECLARED}
