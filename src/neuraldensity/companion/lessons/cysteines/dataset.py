"""The cysteine data of Trentin (2006), slide 18.

The set is from Martelli, Fariselli, Malaguti and Casadio (2002), Protein Science 11, 2735-2739.
It states no licence, so the project never holds a copy.
"""

import hashlib
import os
import re
import tarfile
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pooch

URL = "https://github.com/tarachari3/cs4775/archive/5de6eee00935a0ec6506df143a2eee33ab49b1fc.tar.gz"
DIGEST = "75e27c91dc41e8a34fcd44fab438f8f6a87df62292c3b5d8ec5e3e841bb94b13"
AMINO_ACIDS = "VLIMFWYGAPSTCHRKQEND"
WINDOW = 15
HOW_TO_GET = (
    f"Download {URL} and set the environment variable CYSTEINE_DATA to that archive, "
    "or to the folder it unpacks to."
)
_WANTED = re.compile(r"(?:^|/)(?:seq/(\w+\.seq)|profiles/(\w+\.psi0)|(test\d+))$")


class DataUnavailable(OSError):
    """The data is not on this machine and could not be downloaded."""


class Cysteines(NamedTuple):
    """One row for each cysteine, ordered by chain and then along the chain."""

    patterns: np.ndarray  # 15 residues x 20 amino-acid frequencies, zero past a chain's ends
    bonded: np.ndarray  # to another cysteine of the same chain
    fold: np.ndarray  # 0 to 19; a chain lies in one fold
    chain: np.ndarray  # PDB code and chain letter


def load_cysteines(url: str = URL, digest: str = DIGEST) -> Cysteines:
    """Read the archive or folder that `CYSTEINE_DATA` names, or else download `url` once.

    Raises `DataUnavailable` if there is no data, and `ValueError` if `CYSTEINE_DATA` names
    something else than the set that `digest` pins.
    """
    if source := os.environ.get("CYSTEINE_DATA"):
        path = Path(source).expanduser()
        if not path.exists():
            raise DataUnavailable(f"CYSTEINE_DATA names {path}, which does not exist. {HOW_TO_GET}")
        return _read_checked(path, digest)
    archive = pooch.os_cache("neuraldensity") / "cysteines.tar.gz"
    pooch.get_logger().setLevel("WARNING")
    try:
        # GitHub does not promise stable archive bytes, so the parsed content is pinned instead.
        downloader = pooch.HTTPDownloader(timeout=(3, 15))
        pooch.retrieve(url, None, archive.name, archive.parent, downloader=downloader)
        return _read_checked(archive, digest)
    except (OSError, ValueError) as error:
        if archive.exists():
            archive.unlink()
        raise DataUnavailable(
            f"The cysteine data could not be downloaded ({type(error).__name__}). {HOW_TO_GET}"
        ) from error


def read_cysteines(path: Path) -> Cysteines:
    """Parse an archive or folder laid out like the published set, with no check of its digest."""
    files = _read_files(path)
    folds = {
        chain: int(name.removeprefix("test"))
        for name, text in files.items()
        if re.fullmatch(r"test\d+", name)
        for chain in text.split()
    }
    if not folds:
        raise ValueError("it has no fold lists (test0 to test19)")
    rows = []
    for chain in sorted(folds):
        fields = files[f"{chain}.seq"].split()
        residues, labels = np.array(fields[::2]), fields[1::2]
        profile = _profile(residues, files.get(f"{chain}.psi0", ""))
        padded = np.pad(profile, ((WINDOW // 2, WINDOW // 2), (0, 0)))
        for i in np.flatnonzero(residues == "C"):
            rows.append((padded[i : i + WINDOW].ravel(), labels[i] == "1", folds[chain], chain))
    return Cysteines(*map(np.array, zip(*rows, strict=True)))


def content_digest(data: Cysteines) -> str:
    """A SHA-256 of the parsed content, the same for an archive and a folder on any machine."""
    table = np.column_stack([np.rint(100 * data.patterns), data.bonded, data.fold])
    return hashlib.sha256(table.astype("<i4").tobytes() + " ".join(data.chain).encode()).hexdigest()


def _read_checked(path: Path, digest: str) -> Cysteines:
    problem = f"{path} is not the cysteine data"
    try:
        data = read_cysteines(path)
    except KeyError as error:
        raise ValueError(f"{problem}: it lacks {error}. {HOW_TO_GET}") from error
    except (tarfile.TarError, zlib.error, EOFError, OSError, TypeError, ValueError) as error:
        raise ValueError(f"{problem}, or is damaged: {error}. {HOW_TO_GET}") from error
    if content_digest(data) != digest:
        raise ValueError(f"{problem}: its content has another digest. {HOW_TO_GET}")
    return data


def _read_files(path: Path) -> dict[str, str]:
    """The set's files by base name. An archive is read in memory and never unpacked."""
    if path.is_dir():
        root = next(path.rglob("cysdataset"), path)
        wanted = (each for each in root.rglob("*") if _WANTED.search(each.as_posix()))
        return {each.name: each.read_text("ascii") for each in wanted}
    with tarfile.open(path) as archive:
        return {
            Path(member.name).name: file.read().decode("ascii")
            for member in archive
            if "cysdataset/" in member.name
            and _WANTED.search(member.name)
            and member.isfile()
            and (file := archive.extractfile(member))
        }


def _profile(residues: np.ndarray, text: str) -> np.ndarray:
    """Frequencies for each residue. Where the file or a row is missing, the residue stands in."""
    profile = (residues[:, None] == list(AMINO_ACIDS)).astype(float)
    if lines := text.splitlines()[1:]:
        percentages = np.loadtxt(lines, usecols=range(2, 22), ndmin=2)
        profile[: len(percentages)] = percentages / 100
    return profile
