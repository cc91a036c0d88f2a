# conda env create -f environment.yml && conda activate neuraldensity
name: neuraldensity
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      # The main packages. constraints.txt pins their versions, and pyproject.toml adds the rest.
      - numpy
      - scipy
      - matplotlib
      - scikit-learn
      - jupyterlab
      - ipywidgets
      - papermill
      - jupytext
      - nbval
      - numba
      - -c constraints.txt
      - -e .[notebooks,test]
