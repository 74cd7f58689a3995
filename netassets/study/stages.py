"""The settings of each stage. The defaults are moderate; the protocols hold the papers' own."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Any, Final, Literal, TypeAlias, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from netassets.catalogue.classifiers import ESTIMATOR, OWN, Classifier, ForestSize
from netassets.catalogue.feature_methods import FEATURE_METHODS
from netassets.catalogue.feature_types import parse_features
from netassets.catalogue.method import ClinicalModel, Method
from netassets.catalogue.plugins import load_plugins
from netassets.core.settings import (
    Section,
    StudyPath,
    UpToHundredThousand,
    UpToMillion,
    UpToTenThousand,
    UpToThousand,
)
from netassets.core.target import Metric
from netassets.core.verdict_terms import USEFUL_GAIN
from netassets.study.cohorts import Scale

T = TypeVar("T")


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _each_once(items: list[Any]) -> list[Any]:
    for name, times in Counter(getattr(item, "name", item) for item in items).items():
        if times > 1:
            raise ValueError(f"'{name}' is listed twice. List it once")
    return items


def _switched(value: Any) -> Any:
    word = str(value).lower()
    return {} if word in ("true", "yes", "on") else None if word in ("false", "no", "off") else value


# A stage that needs no setting: `true` is its defaults, and `false` turns it off.
Switch = Annotated[T | None, BeforeValidator(_switched)]
Several = Annotated[list[T], BeforeValidator(_as_list), AfterValidator(_each_once)]
PerFeatures: TypeAlias = T | dict[str, T]
AUTO: Final = "auto"
Repeats: TypeAlias = UpToTenThousand | Literal["auto"]  # `auto`: more for fewer patients
RF = Classifier(name="rf", type="rf")


load_plugins()

# A stage may set any feature method's parameters, and the size of its forests.
_MODELS: list[type[Section]] = [ForestSize, *(method.parameters for method in FEATURE_METHODS.values())]
_PARAMETERS: dict[str, Any] = {
    key: (field.annotation, field) for model in _MODELS for key, field in model.model_fields.items()
}
_WithParameters: Any = create_model("Parameters", __base__=Section, **_PARAMETERS)


class Fitting(_WithParameters):
    """What every stage that fits classifiers can set."""

    # None: `cox` beside a Cox classifier, and otherwise `logistic`.
    clinical_model: ClinicalModel | None = None

    def method(self, features: str, classifier: Classifier, networks: Sequence[str]) -> Method:
        settings = {key: getattr(self, key) for key in (*_PARAMETERS, "clinical_model")}
        return Method.of(parse_features(features, networks), classifier, **settings)


class Grid(Fitting):
    """Feature types x classifiers. The first feature type is the baseline."""

    # A small forest adds noise to its scores, which lowers its AUC and blurs every comparison.
    trees: UpToHundredThousand = 300
    features: Annotated[Several[str], Field(min_length=1)]
    classifiers: Annotated[Several[Classifier], Field(min_length=1)] = [RF]

    def methods(self, networks: Sequence[str]) -> dict[tuple[str, str], Method]:
        """Each method under its (features, classifier) labels, in the order written."""
        found: dict[tuple[str, str], Method] = {}
        for features in self.features:
            for classifier in self.classifiers:
                method = self.method(features, classifier, networks)
                found.setdefault((features, OWN if method.classifier == OWN else classifier.name), method)
        return found


class Experiment(Grid):
    datasets: Annotated[Several[str], Field(min_length=1)] | None = None  # None: all
    folds: Annotated[int, Field(ge=2, le=10_000)] = 5
    repeats: Repeats = 10
    cohort_repeats: UpToTenThousand | None = None  # for each cohort on its own, where there are several
    threshold: Annotated[float, Field(gt=0, lt=1)] | Literal["balanced", "optimal"] = "balanced"


class Transfer(Grid):
    repeats: Repeats = 10  # fits with other seeds, whose scores are averaged
    threshold: Annotated[float, Field(gt=0, lt=1)] | Literal["balanced"] = "balanced"
    matrix: bool = True  # also train on each cohort alone


class Verdict(Section):
    metric: Metric = "auc"
    margin: Annotated[float, Field(gt=0, lt=0.5)] = (
        USEFUL_GAIN  # the smallest useful gain over another method
    )


class GenesOf(Section):
    """An expression file of the patients to be scored. A bare path is short for `{expression: PATH}`."""

    expression: StudyPath
    probes: StudyPath | None = None
    scale: Scale | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_path(cls, value: Any) -> Any:
        return value if isinstance(value, dict | cls) else {"expression": value}


class Model(Fitting):
    features: str = "combined"
    classifier: Classifier = RF
    threshold: Annotated[float, Field(gt=0, lt=1)] | Literal["balanced", "optimal"] = "balanced"
    genes_of: GenesOf | None = None  # train on the genes that this file has too

    @model_validator(mode="after")
    def _refuse_unused(self) -> "Model":
        if self.classifier.type == ESTIMATOR:
            raise ValueError(
                "An `estimator` can be saved only as a pickle, which a model file never holds. Compare it "
                "in an experiment, and choose a built-in classifier here"
            )
        declared = FEATURE_METHODS.get(self.features)
        # Only the default is checked: `model: {trees: 500}` reads as if it set the default model's size.
        if declared and self.features == _default(self, "features"):
            for key in (*_PARAMETERS, "classifier"):
                if key not in declared.parameters.model_fields and getattr(self, key) != _default(self, key):
                    raise ValueError(
                        f"`{key}` has no effect on `{self.features}`, which brings its own classifier. "
                        "Remove it, or choose other `features`, such as gene"
                    )
        return self


def _default(section: Section, key: str) -> Any:
    return type(section).model_fields[key].default


class Signature(Section):
    genes: Annotated[int, Field(ge=2, le=1000)] = 50  # at most
    genes_of: GenesOf | None = None  # choose among the genes that this file has too


class Markers(Section):
    fdr: Annotated[float, Field(gt=0, le=0.5)] = 0.05
    permutations: Annotated[int, Field(ge=200, le=10_000)] = 1000


class Importance(Section):
    """A stage that ranks genes or edges by forest importance."""

    features: Annotated[Several[str], Field(min_length=1)]

    def number(self, key: str, features: str) -> int:
        """The setting `key` for one feature type. A shuffled control follows its real network."""
        value = getattr(self, key)
        if isinstance(value, int):
            return value
        real = features.replace("_shuffled_edge", "_edge")
        return value.get(features) or value.get(real) or _default(self, key)


class Robustness(Importance):
    splits: PerFeatures[UpToThousand] = 10
    forests: PerFeatures[UpToTenThousand] = 5
    trees: PerFeatures[UpToHundredThousand] = 200
    # The coverage curve: features seen after each of these numbers of forests, of `coverage_trees` trees.
    coverage: Several[UpToTenThousand] = [1, 2, 5, 10]
    coverage_trees: PerFeatures[UpToHundredThousand] = 100


class Biomarkers(Importance):
    bootstraps: PerFeatures[UpToHundredThousand] = 40
    trees: PerFeatures[UpToHundredThousand] = (
        100  # a single number is for genes, and is scaled by features / genes for edges
    )
    top_genes: PerFeatures[UpToMillion] = 500
