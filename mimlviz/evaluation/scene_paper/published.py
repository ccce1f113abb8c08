"""What Zhou and Zhang report: their Tables 3 to 8, and the outcomes of their t-tests."""

from dataclasses import dataclass

CLASSES = ("desert", "mountains", "sea", "sunset", "trees")
RANKING_MEASURES = ("hamming_loss", "one_error", "coverage", "ranking_loss", "average_precision")
ACCURACIES = (*CLASSES, "overall")
SMALLER_IS_BETTER = RANKING_MEASURES[:4]

LABEL_SETS = {
    "desert": 340,
    "mountains": 268,
    "sea": 341,
    "sunset": 216,
    "trees": 378,
    "desert + mountains": 19,
    "desert + sea": 5,
    "desert + sunset": 21,
    "desert + trees": 20,
    "mountains + sea": 38,
    "mountains + sunset": 19,
    "mountains + trees": 106,
    "sea + sunset": 172,
    "sea + trees": 14,
    "sunset + trees": 28,
    "desert + mountains + sunset": 1,
    "desert + sunset + trees": 3,
    "mountains + sea + trees": 6,
    "mountains + sunset + trees": 1,
    "sea + sunset + trees": 4,
}

# A mean and a standard deviation over the folds, for each measure.
Figures = list[tuple[float, float]]

MIMLBOOST: dict[int, Figures] = {
    5: [(0.202, 0.011), (0.373, 0.045), (1.026, 0.093), (0.208, 0.028), (0.764, 0.027)],
    10: [(0.197, 0.010), (0.362, 0.040), (1.013, 0.109), (0.191, 0.027), (0.770, 0.026)],
    15: [(0.195, 0.009), (0.361, 0.034), (1.004, 0.101), (0.186, 0.025), (0.772, 0.023)],
    20: [(0.193, 0.008), (0.355, 0.037), (0.996, 0.102), (0.183, 0.025), (0.775, 0.024)],
    25: [(0.189, 0.009), (0.351, 0.039), (0.989, 0.103), (0.181, 0.026), (0.777, 0.025)],
}
ADABOOST_MH: dict[int, Figures] = {
    50: [(0.228, 0.013), (0.473, 0.031), (1.299, 0.099), (0.263, 0.022), (0.695, 0.022)],
    100: [(0.234, 0.019), (0.465, 0.042), (1.292, 0.138), (0.259, 0.030), (0.698, 0.033)],
    150: [(0.233, 0.020), (0.465, 0.053), (1.279, 0.140), (0.255, 0.032), (0.700, 0.033)],
    200: [(0.232, 0.012), (0.453, 0.031), (1.269, 0.107), (0.253, 0.022), (0.706, 0.020)],
    250: [(0.231, 0.018), (0.451, 0.046), (1.258, 0.137), (0.250, 0.031), (0.708, 0.030)],
}
MIMLSVM: dict[float, Figures] = {
    0.1: [(0.181, 0.017), (0.332, 0.036), (1.024, 0.089), (0.187, 0.018), (0.780, 0.021)],
    0.2: [(0.180, 0.017), (0.327, 0.033), (1.022, 0.085), (0.187, 0.018), (0.783, 0.020)],
    0.3: [(0.188, 0.016), (0.344, 0.032), (1.065, 0.094), (0.196, 0.020), (0.772, 0.020)],
    0.4: [(0.193, 0.014), (0.358, 0.030), (1.080, 0.099), (0.202, 0.022), (0.764, 0.021)],
    0.5: [(0.196, 0.014), (0.370, 0.033), (1.109, 0.101), (0.209, 0.023), (0.757, 0.023)],
}
MLSVM: dict[float, Figures] = {
    1: [(0.200, 0.014), (0.379, 0.032), (1.125, 0.115), (0.214, 0.020), (0.751, 0.022)],
    2: [(0.196, 0.013), (0.368, 0.032), (1.115, 0.122), (0.211, 0.023), (0.756, 0.022)],
    3: [(0.195, 0.015), (0.370, 0.034), (1.129, 0.113), (0.214, 0.022), (0.754, 0.023)],
    4: [(0.196, 0.016), (0.372, 0.034), (1.151, 0.122), (0.220, 0.024), (0.751, 0.023)],
    5: [(0.202, 0.015), (0.388, 0.032), (1.181, 0.128), (0.229, 0.026), (0.741, 0.023)],
}
PERCENTS_OF_MEDOIDS = (20, 40, 60, 80, 100)  # footnote 4, which gives no figures


@dataclass(frozen=True)
class Run:
    """A learner at one setting."""

    learner: str
    setting: str = ""

    def __str__(self) -> str:
        return f"{self.learner} ({self.setting})" if self.setting else self.learner


def with_rounds(learner: str, n_rounds: int) -> Run:
    return Run(learner, f"{n_rounds} rounds")


def with_gamma(learner: str, gamma: float) -> Run:
    return Run(learner, f"gamma {gamma:g}")


BEST_MIMLBOOST, BEST_MIMLSVM = with_rounds("MIMLBoost", 25), with_gamma("MIMLSVM", 0.2)
DIVERSE_DENSITY, EM_DD = Run("Diverse Density"), Run("EM-DD")

ACCURACY: dict[Run, Figures] = {
    BEST_MIMLBOOST:
        [(0.869, 0.014), (0.791, 0.024), (0.729, 0.026), (0.864, 0.033), (0.801, 0.015), (0.811, 0.022)],
    BEST_MIMLSVM:
        [(0.868, 0.026), (0.820, 0.022), (0.730, 0.030), (0.883, 0.023), (0.798, 0.017), (0.820, 0.024)],
    DIVERSE_DENSITY:
        [(0.768, 0.037), (0.721, 0.030), (0.587, 0.038), (0.841, 0.036), (0.781, 0.028), (0.739, 0.034)],
    EM_DD:
        [(0.751, 0.047), (0.717, 0.036), (0.639, 0.063), (0.815, 0.063), (0.632, 0.060), (0.711, 0.054)],
}  # fmt: skip

_WORST_MIMLBOOST, _WORST_MIMLSVM = with_rounds("MIMLBoost", 5), with_gamma("MIMLSVM", 0.5)
_BEST_ADABOOST, _BEST_MLSVM = with_rounds("AdaBoost.MH", 250), with_gamma("MLSVM", 2)
_BETTER, _COMPARABLE = (dict.fromkeys(RANKING_MEASURES, verdict) for verdict in ("better", "comparable"))

# Sections 4.1 and 4.2: how the first run compares with the second, by measure.
CLAIMS: list[tuple[Run, Run, dict[str, str]]] = [
    (_WORST_MIMLBOOST, _BEST_ADABOOST, _BETTER),
    (_WORST_MIMLBOOST, _BEST_MLSVM, _COMPARABLE | {"coverage": "better"}),
    (_WORST_MIMLSVM, _BEST_ADABOOST, _BETTER),
    (_WORST_MIMLSVM, _BEST_MLSVM, _COMPARABLE),
    (BEST_MIMLSVM, BEST_MIMLBOOST, {"overall": "comparable"}),
    (BEST_MIMLBOOST, DIVERSE_DENSITY, {"overall": "better"}),
    (BEST_MIMLBOOST, EM_DD, {"overall": "better"}),
    (BEST_MIMLSVM, DIVERSE_DENSITY, {"overall": "better"}),
    (BEST_MIMLSVM, EM_DD, {"overall": "better"}),
]
