"""What a study means by the stages that it leaves out: moderate settings, or a paper's protocol."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from netassets.catalogue.feature_types import PUBLISHED
from netassets.core.names import POOLED

Settings = dict[str, Any]

DEFAULT_NETWORKS = {"ppi": {"string": "12.0"}, "ce": {"coexpression": "auto"}}
# Both papers cut at 0.5, and Adnan's forests have 100 trees.
AS_PUBLISHED = {"threshold": 0.5, "trees": 100}
STAGES = ("robustness", "biomarkers", "transfer", "model")


@dataclass(frozen=True)
class Shape:
    """What the defaults depend on."""

    cohorts: list[str]
    networks: list[str]
    has_covariates: bool

    @property
    def main_dataset(self) -> str:
        return POOLED if len(self.cohorts) > 1 else self.cohorts[0]

    def per_network(self, *kinds: str) -> list[str]:
        return [f"{network}_{kind}" for network in self.networks for kind in kinds]

    @property
    def genes_and_edges(self) -> list[str]:
        return ["gene", *self.per_network("edge")]


def _moderate(shape: Shape) -> Settings:
    controlled = [*shape.genes_and_edges, *shape.per_network("shuffled_edge")]
    clinical = ["clinical", "clinical_plus_gene"] if shape.has_covariates else []
    several = len(shape.cohorts) > 1
    main: Settings = {"features": [*controlled, "combined", *clinical]}
    if several:
        # The verdict rests on `pooled`. In one cohort, the patients' uncertainty dwarfs the seed's.
        main = {"features": [*main["features"], "cohort"], "cohort_repeats": 5}
    return {
        "experiments": {"main": main},
        "robustness": {"features": controlled},
        "biomarkers": {"features": controlled},
        "transfer": {"features": shape.genes_and_edges} if several else None,
        "model": {},
    }


def _steady_verdict(preset: Settings) -> None:
    """The two stages that the verdict reads get repeats until the seed hardly matters."""
    for stage in (preset["experiments"]["main"], preset["transfer"]):
        if stage:
            stage["repeats"] = "auto"


def _signature_experiment(written: Settings, shape: Shape) -> Settings:
    """What a reviewer sets a signature against. Within `main`, it would dilute that one's tests."""
    listed = written.get("signatures")
    published = [f"{PUBLISHED}{name}" for name in listed] if isinstance(listed, dict) else []
    features = ["signature", "best_gene", "random_signature", *published, "gene", "combined"]
    return {"signature": {"features": features, "datasets": [shape.main_dataset]}}


def _controls(shape: Shape) -> Settings:
    """Neither paper has the controls that the verdict needs, so each protocol adds this experiment."""
    own = {"datasets": [shape.main_dataset], "threshold": AS_PUBLISHED["threshold"]}
    return {"controls": {"features": _moderate(shape)["experiments"]["main"]["features"], **own}}


def _adnan2020(shape: Shape) -> Settings:
    compared = shape.genes_and_edges
    forests = [{"name": f"rf{trees}", "type": "rf", "trees": trees} for trees in (1000, 2000, 5000)]
    rivals = [*shape.per_network("edge")[:1], "park", *shape.per_network("feral")[:1]]

    def by_features(genes: int, edges: int) -> dict[str, int]:
        return {name: genes if name == "gene" else edges for name in compared}

    return {
        "experiments": {
            "main": {**AS_PUBLISHED, "features": compared, "repeats": 100},
            "threshold": {
                **AS_PUBLISHED,
                "features": compared,
                "repeats": 200,
                "folds": 10,
                "threshold": "optimal",
            },
            "linear": {**AS_PUBLISHED, "features": compared, "classifiers": ["svm", "lr"], "repeats": 10},
            "rivals": {
                **AS_PUBLISHED,
                "features": rivals,
                "classifiers": forests,
                "datasets": [shape.main_dataset],
                "repeats": 30,
                "folds": 10,
            },
            **_controls(shape),
        },
        "robustness": {
            "features": compared,
            "splits": 20,
            "forests": by_features(50, 200),
            "trees": by_features(300, 500),
            "coverage": [10, 20, 50, 100, 200],
            "coverage_trees": 500,
        },
        "biomarkers": {"features": compared, "bootstraps": 1000, "trees": 1000, "top_genes": 500},
    }


def _barter2014(shape: Shape) -> Settings:
    rankers = {
        **AS_PUBLISHED,
        "features": ["modt", *shape.per_network("median", "netrank", "taylor", "bsswss")],
        "classifiers": ["rf", "svm_rbf", "dlda"],
        "repeats": 100,
        "trees": 500,
    }
    return {"experiments": {"main": rankers, **_controls(shape)}}


PROTOCOLS: dict[str, Callable[[Shape], Settings]] = {"adnan2020": _adnan2020, "barter2014": _barter2014}


def fill_in(written: Settings, shape: Shape) -> Settings:
    """The study's stages as they will run. Whatever is malformed passes through, for validation to name."""
    protocol = PROTOCOLS.get(str(written.get("protocol")))
    preset = _moderate(shape) | (protocol(shape) if protocol else {})
    signature = _switch(written.get("signature"), {})
    steady = not protocol and written.get("repeats", "auto") == "auto"
    if steady:
        _steady_verdict(preset)
    if written.get("signatures") or (signature is not None and not protocol):
        preset["experiments"] |= _signature_experiment(written, shape)
    # A stage that is written out gets no control that it does not list.
    plain = {"features": shape.genes_and_edges}
    bases: Settings = {"robustness": plain, "biomarkers": plain, "transfer": plain, "model": {}}
    bases |= protocol(shape) if protocol else {}

    filled = {stage: _stage(written.get(stage), preset[stage], bases[stage]) for stage in STAGES}
    chosen = _switch(written.get("experiments"), preset["experiments"]) or {}
    if isinstance(chosen, dict):
        repeats = {"repeats": written["repeats"]} if "repeats" in written else {}
        if chosen is preset["experiments"] and repeats and not steady:
            chosen = {name: each | repeats | {"cohort_repeats": None} for name, each in chosen.items()}
        inherited = {name: bases.get("experiments", {}).get(name, plain) | repeats for name in chosen}
        chosen = {name: _stage(each, inherited[name], inherited[name]) for name, each in chosen.items()}
        chosen = {name: each for name, each in chosen.items() if each is not None}
        chosen = {name: _with_signature_size(each, signature) for name, each in chosen.items()}
    filled |= {stage: _with_signature_size(filled[stage], signature) for stage in ("transfer", "model")}
    verdict = written.get("verdict")
    if isinstance(verdict, dict) and verdict.get("metric") == "c_index":
        filled |= {stage: _with_cox_control(filled[stage]) for stage in ("transfer", "model")}
        if isinstance(chosen, dict):
            chosen = {name: _with_cox_control(each) for name, each in chosen.items()}
    return written | filled | {"experiments": chosen}


def _with_signature_size(stage: Any, signature: Any) -> Any:
    """A stage that fits a signature tests the one that the study saves, unless it sets its own size."""
    fits_one = isinstance(stage, dict) and "signature" in str(stage.get("features"))
    sized = isinstance(signature, dict) and "genes" in signature
    return {"signature_genes": signature["genes"]} | stage if fits_one and sized else stage


def _with_cox_control(stage: Any) -> Any:
    """Clinical data that are judged on the times must learn from them, or expression would seem to add."""
    return {"clinical_model": "cox"} | stage if isinstance(stage, dict) else stage


def _switch(written: Any, preset: Any) -> Any:
    """Left out or `true` is the preset, and `false` is None."""
    word = str(written).lower()
    if written is None or word in ("true", "yes", "on"):
        return preset
    return None if word in ("false", "no", "off") else written


def _stage(written: Any, preset: Settings | None, base: Settings) -> Any:
    if not isinstance(written, dict):
        return _switch(written, base if written and preset is None else preset)
    merged = base | written
    listed = merged.get("features")
    for key in base.keys() - written.keys():
        if isinstance(base[key], dict) and isinstance(listed, list | str):
            # The protocol's numbers by feature type apply only to the types that are still listed.
            names = [listed] if isinstance(listed, str) else listed
            merged[key] = {name: number for name, number in base[key].items() if name in names}
    return merged
