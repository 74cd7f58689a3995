"""A methods text from the settings, telling only of what ran."""

from collections.abc import Iterator

from netassets.catalogue.classifiers import CLASSIFIERS, OWN
from netassets.catalogue.method import Method
from netassets.core.names import POOLED
from netassets.core.verdict_terms import HEADLINE, metric_name
from netassets.prepare.covariate_coverage import best_covered, what_was_missing
from netassets.prepare.panels import LARGEST_PANEL
from netassets.report import words
from netassets.report.results import Settings, StoredResults, dataset_label
from netassets.report.sections import marker_methods
from netassets.report.sections.citations import Citations
from netassets.report.sections.data import outcome_rules
from netassets.report.sections.experiment import ExperimentResults, described, experiments, threshold_rule

_SAMPLE_TYPES = {"tumour": "metastases and recurrences", "all": "metastases, recurrences and normal tissue"}


class MethodsText:
    def __init__(self, results: StoredResults) -> None:
        self._results, self._settings = results, results.settings
        self._last_rule = ""
        self._cite = cite = Citations()
        parts = {
            "Patients": self._patients(),
            "Expression and networks" if self._settings["networks"] else "Expression": self._data(),
            "Cross-validation": self._cross_validation(),
            "Intervals and tests": self._tests() if results.ran("cv_summary") else (),
            "The verdict": self._verdict(),
            "Markers": marker_methods.markers(results, cite),
            "The signature": marker_methods.signature(results),
            "New patients": self._new_patients(),
            "Forest importance": marker_methods.rankings(results, cite),
        }
        self.paragraphs = {subject: text for subject, part in parts.items() if (text := " ".join(part))}
        self.references = cite.references

    def _patients(self) -> Iterator[str]:
        results, cohorts, entries = self._results, self._results.rows("cohorts"), self._settings["cohorts"]
        names = (
            f"{name} (GEO {entry['geo']})" if entry.get("geo", name).lower() != name.lower() else name
            for name, entry in entries.items()
        )
        yield (
            f"The analysis used netassets {results.provenance['netassets']} with seed "
            f"{results.provenance['seed']}, on {cohorts['patients'].sum():,} patients from "
            f"{words.listed(names)}."
        )
        for name, entry in entries.items():
            if rules := [f"{column} was {' or '.join(values)}" for column, values in entry["keep"].items()]:
                yield f"Of {name}, only the samples were kept whose {' and whose '.join(rules)}."
            if entry["sample_types"] in _SAMPLE_TYPES:
                yield f"In {name}, {_SAMPLE_TYPES[entry['sample_types']]} were kept beside primary tumours."
        yield from outcome_rules(results)
        if not results.target.endpoint:
            yield "The study file does not name the endpoint."
        yield f"This gave {results.target.labels.counted(cohorts['poor'].sum(), cohorts['good'].sum())}."
        if copies := len(results.rows("duplicates")):
            yield (
                f"Of all samples, {copies:,} matched another by expression, and each dataset held a patient "
                "once."
            )

    def _data(self) -> Iterator[str]:
        results, cohorts = self._results, self._results.rows("cohorts")
        yield (
            f"Expression was put on a log2 scale, and {words.several(len(results.genes), 'gene')} were kept."
        )
        centre = set(cohorts["centre"].dropna())
        if False in centre:
            yield "Each cohort was centred as a whole, and no sample on its own."
        else:
            yield "Each sample was centred."
        if not centre and len(results.genes) <= LARGEST_PANEL:
            yield "Where the notes say that the genes rise and fall together, cohorts were centred instead."
        if cohorts["missing"].any():
            yield (
                "Missing values were drawn at random from their gene's distribution in the cohort, given the "
                "sample's other genes."
            )
        if results.batched_cohorts:
            yield (
                f"In {words.listed(results.batched_cohorts)}, each technical batch's gene means were removed "
                "without the outcome, and patients were compared only within a batch."
            )
        if len(cohorts) > max(1, cohorts["already_corrected"].sum()):
            yield (
                f"Cohorts were corrected for batch by ComBat {self._cite.work('combat')}, without the "
                "outcome."
            )
        for row in results.rows("networks").itertuples():
            source = self._network(self._settings["networks"][row.network], row.k)
            yield (
                f"The network {row.network} ({source}) has {row.edges:,} edges among {row.genes:,} of these "
                "genes."
            )

    def _network(self, entry: Settings, k: int) -> str:
        if "coexpression" in entry:
            return f"pairs of genes that are each among the other's {k:.0f} most correlated"
        if "string" in entry:
            source = f"{entry['links']} links of STRING {entry['string']} {self._cite.work('string')}"
        elif "biogrid" in entry:
            source = f"BioGRID {entry['biogrid']} {self._cite.work('biogrid')}"
        else:
            # An address may hold a password or a token, and the report is made to be sent on.
            source = f"from {entry['path']}" if "path" in entry else "downloaded"
        return source + (f", with a score of {entry['min_score']:g} or more" if "min_score" in entry else "")

    def _features(self, names: list[str]) -> str:
        def cited(name: str) -> str:
            features = self._results.types[name]
            if features.shuffled and features.network:
                return f"{features.label} {self._cite.work('shuffle')}"
            citation = features.traits.citation
            return f"{features.label} {self._cite.of(citation)}" if citation else features.label

        return words.listed(map(cited, names))

    def _classifiers(self, stage: Settings, classifiers: list[Settings]) -> str:
        return words.listed(
            f"{described(each, stage)} {self._cite.of(CLASSIFIERS[each['type']].citation)}"
            for each in classifiers
        )

    def _cross_validation(self) -> Iterator[str]:
        ran = experiments(self._results)
        for experiment in ran:
            yield from self._experiment(experiment)
        if ran:
            yield from self._accuracy()

    def _verdict(self) -> Iterator[str]:
        if self._results.verdict(HEADLINE)["features"].isna().all():
            return
        unseen = ", and no held-out cohorts spoke against it" if self._results.ran("transfer_scores") else ""
        yield (
            "The network was said to help if one method on it beat single genes, its own shuffles and "
            f"chance, each at an adjusted p under 0.05{unseen}. It was said not to help if 95% intervals "
            f"ruled out a gain of {self._settings['verdict']['margin']:g}."
        )

    def _accuracy(self) -> Iterator[str]:
        kinds = [self._results.types[name] for name in self._results.ran("cv_summary")]
        if any(each.kind == "edge" for each in kinds):
            yield "An edge's value is the sum of its two genes' expression."
        if any(each.shuffled and each.network for each in kinds):
            yield "Shuffled networks keep every gene's degree, and were drawn afresh for each repeat."
        if any(each.kind == "combined" for each in kinds):
            linear = "Cox models" if self._results.target.window else "regressions on the classes"
            network = self._results.types["combined"].network
            reads = f"on genes and on the edges of {network}" if network else "on genes"
            yield f"The combined model is the mean of two random forests and two ridge {linear}, {reads}."
        if any(each.reads_covariates for each in kinds):
            yield from self._clinical()
        if subgroups := self._settings.get("subgroups"):
            yield (
                f"The same held-out scores were also judged within groups by {words.listed(subgroups)}, "
                "without fitting again."
            )
        yield (
            "Folds were stratified and shared by all methods, and every step that uses outcomes saw only the "
            "training part. Steps that use no outcome, such as preparing expression and networks, used all "
            "samples."
        )

    def _tests(self) -> Iterator[str]:
        yield (
            "Intervals and p-values are from t-tests. Each variance is DeLong's "
            f"{self._cite.work('delong')} over the patients, enlarged for their part in training each "
            "other's models, which was measured from how each patient's result changed between repeats and "
            f"in a refit. P-values were adjusted by Holm's method {self._cite.work('holm')} over all "
            "methods that share a baseline, those with a classifier of their own included."
        )
        if len(self._results.cohorts) > 1 or self._results.batched_cohorts:
            yield "The AUC within cohort counts only pairs of patients from one cohort and batch."
        if self._results.target.metric == "c_index":
            yield "The verdict rests on Harrell's C-index, over pairs of patients from one cohort and batch."
        if self._results.timed_cohorts:
            yield "Hazard ratios are per standard deviation of the score, within cohort, batch and fold."

    def _clinical(self) -> Iterator[str]:
        results, coverage = self._results, self._results.rows("covariate_coverage")
        asked = {
            Method.of(
                self._results.types[name], classifier, clinical_model=each.get("clinical_model")
            ).clinical_model
            for each in self._settings["experiments"].values()
            for name in each["features"]
            for classifier in each["classifiers"]
        }
        models = ["Cox" if each == "cox" and results.target.window else "logistic" for each in asked if each]
        yield (
            f"The clinical data were {words.listed(self._settings['covariates'])}, in a ridge "
            f"{' or '.join(sorted(set(models)))} regression."
        )
        if missing := what_was_missing(coverage):
            yield f"{missing} A missing value was taken as the training mean, or mix of categories."
        if cohorts := best_covered(coverage):
            yield (
                "Expression was said to add to clinical data only if it also did so in "
                f"{words.listed(cohorts)}, where they were fullest."
            )

    def _experiment(self, experiment: ExperimentResults) -> Iterator[str]:
        settings, ran = experiment.settings, experiment.rows("cv_summary")
        names, datasets = list(ran["features"].unique()), experiment.datasets
        where = (
            words.listed(dataset_label(name) if name == POOLED else name for name in datasets)
            if len(datasets) < 5
            else f"{len(datasets)} datasets"
        )
        text = (
            f"The experiment \u201c{experiment.name}\u201d assessed {self._features(names)} by "
            f"{experiment.repeats} of {settings['folds']}-fold cross-validation "
            f"in {where}"
        )
        if set(ran["classifier"]) != {OWN}:
            text += f", with {self._classifiers(settings, settings['classifiers'])}"
            if OWN in set(ran["classifier"]):
                text += " where a method has no classifier of its own"
        yield f"{text}."
        rule = threshold_rule(settings, self._results.target.labels)
        if rule != self._last_rule:
            self._last_rule = rule
            yield rule
        if any(self._results.types[name].traits.ranker for name in names):
            yield f"Rankers kept their best {settings['top']} items in each training part."
        keys = [key for name in names for key in self._results.types[name].traits.parameters.model_fields]
        for key in dict.fromkeys(key for key in keys if key not in ("top", "signature_genes")):
            yield f"The setting {key} was {settings[key]}."
        if "signature_genes" in keys:
            yield f"Signatures had at most {settings['signature_genes']:,} genes."

    def _new_patients(self) -> Iterator[str]:
        if names := self._results.ran("transfer_scores"):
            stage, shared = self._settings["transfer"], "the list of shared genes"
            if any("coexpression" in entry for entry in self._settings["networks"].values()):
                shared += " and the co-expression network's number of neighbours"
            fits = self._results.rows("transfer_summary")["repeats"]
            averaged = words.several(fits.max(), "fit") if len(fits) else "their fits"
            yield (
                f"Each cohort was also held out in turn, for {self._features(names)} with "
                f"{self._classifiers(stage, stage['classifiers'])}. All but {shared} "
                "was refitted without it. Scores are means over "
                f"{averaged}, and methods were compared by their "
                f"{metric_name(self._results.target.metric)} in held-out cohorts with DeLong's variance "
                f"{self._cite.work('delong')}, doubled over several cohorts."
            )
        if names := self._results.ran("model"):
            stage = self._settings["model"]
            weights = " with censoring weights" if self._results.timed_cohorts else ""
            own = self._results.types[names[0]].traits.own_classifier
            classifier = "" if own else f" with {self._classifiers(stage, [stage['classifier']])}"
            yield (
                f"The saved model ({self._features(names)}{classifier}) was fitted on all patients, and "
                f"calibrated on out-of-fold scores{weights}."
            )
