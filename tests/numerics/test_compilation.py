import errno
import os
import shutil
import subprocess
import sys

import pytest

from neuraldensity.numerics import compilation
from neuraldensity.numerics.compilation import PACKAGE, compiled

pytestmark = pytest.mark.kernel


def python(code, folder):
    settings = os.environ | {"PYTHONPATH": str(folder)}
    return subprocess.check_output([sys.executable, "-c", code], env=settings, text=True).strip()


def test_an_edit_to_the_network_reaches_cached_callers_in_other_files(tmp_path):
    copy = shutil.copytree(PACKAGE, tmp_path / PACKAGE.name, ignore=lambda *_: ["__pycache__"])
    code = """
import numpy as np
from neuraldensity import mlp
from neuraldensity.papers import soft_constrained
flat = mlp.Network(np.array([1, 1]), np.zeros(2), output=mlp.EXPONENTIAL)
print(soft_constrained.integrate(flat, np.zeros((1, 1)), np.ones(1))[0])
"""
    assert python(code, tmp_path) == "1.0"
    assert list(copy.rglob("soft_constrained.integrate*.nbi"))
    source = copy / "mlp.py"
    source.write_text(source.read_text().replace("return exp(net)", "return 2 * exp(net)"))
    assert python(code, tmp_path) == "2.0"


def test_importing_the_package_loads_no_jupyter_and_no_matplotlib():
    code = "import sys, neuraldensity; print({'matplotlib', 'IPython'} & set(sys.modules))"
    assert python(code, PACKAGE.parent) == "set()"


def double(x):
    return 2 * x


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(compilation, "CACHE", str(tmp_path))
    return tmp_path


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
def test_an_emptied_cache_file_is_replaced(cache, pattern):
    compiled(double)(1)
    (path,) = cache.rglob(pattern)
    path.write_bytes(b"")
    assert compiled(double)(2) == 4
    again = compiled(double)
    assert again(3) == 6 and again.stats.cache_hits


@pytest.mark.parametrize("full", [False, True], ids=["no writable folder", "a full disk"])
def test_a_function_compiles_without_its_cache(cache, monkeypatch, full):
    def refuse(*_, **__):
        raise OSError(errno.ENOSPC if full else errno.EROFS, "refused")

    monkeypatch.setattr(os, "replace" if full else "makedirs", refuse)
    assert compiled(double)(2) == 4
    assert not list(cache.rglob("*.nbi"))
