"""The statistics of diagnostic tests. An array has an entry for each case, and NaN where nothing was measured."""

from voxfold_classification.statistics.comparison import Feature, compare_features
from voxfold_classification.statistics.correlation import correlate
from voxfold_classification.statistics.diagnostic import Counts, diagnostic_table
from voxfold_classification.statistics.groups import compare_groups
from voxfold_classification.statistics.latent_class import latent_classes
from voxfold_classification.statistics.logistic import validate_logistic
from voxfold_classification.statistics.planning import sample_size, study_size
from voxfold_classification.statistics.roc import area_under_curve, roc_curve

__all__ = [
    "Counts", "Feature", "area_under_curve", "compare_features", "compare_groups", "correlate", "diagnostic_table",
    "latent_classes", "roc_curve", "sample_size", "study_size", "validate_logistic",
]  # fmt: skip
