"""Zhou and Zhang's scene experiments, rerun."""
