name: mimlviz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - anywidget>=0.9.18,<1
  - ipywidgets>=8.1.5,<9
  - jupyterlab>=4.4,<5
  - numpy>=2,<3
  - plotly>=6.3,<8
  - scikit-learn>=1.6,<2
  - scipy>=1.14,<2
  - voila>=0.5.11,<0.6
  - pip
  # pip adds the smaller dependencies that pyproject.toml lists.
  - pip:
      - -e .
