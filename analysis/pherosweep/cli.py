"""Error reporting and atomic file output for the package's command-line tools."""

from __future__ import annotations

import argparse
import contextlib
import os
import re
import shutil
import sys
import tempfile
import warnings
from collections.abc import Collection, Iterator
from pathlib import Path

import h5py

# The contents of files that the commands write, by extension. Matplotlib writes its name into the formats that have
# metadata.
CONTENT_PATTERNS = {extension: pattern for extensions, pattern in {
    "html htm": rb"\s*(?i:<!doctype html>).*pherosweep",
    "md": rb"# The thesis's tables\n",
    "png": rb"\x89PNG.*Matplotlib",
    "svg": rb"<\?xml.*Matplotlib",
    "pdf": rb"%PDF-.*Matplotlib",
    "ps eps": rb"%!PS.*Matplotlib",
    "pgf": rb"%% Creator: Matplotlib",
    "jpg jpeg": rb"\xff\xd8\xff",
    "tif tiff": rb"II\*\0|MM\0\*",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8",
    "avif": rb"....ftypavif",
    "svgz": rb"\x1f\x8b",
}.items() for extension in extensions.split()}


@contextlib.contextmanager
def handle_cli_errors(parser: argparse.ArgumentParser) -> Iterator[None]:
    """Print warnings without their source line, and exit with status 2 on OSError or ValueError."""
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: print(f"{parser.prog}: {message}", file=sys.stderr)
        try:
            yield
        except OSError as error:
            parser.exit(2, f"{parser.prog}: {f'{error.filename}: {error.strerror}' if error.filename else error}\n")
        except ValueError as error:
            parser.exit(2, f"{parser.prog}: {error}\n")


@contextlib.contextmanager
def atomic_output(output: Path, extensions: Collection[str]) -> Iterator[Path]:
    """Yield a temporary path that replaces ``output``, with the same file mode, when the block succeeds.

    An existing ``output`` must have one of ``extensions``, and be empty or match CONTENT_PATTERNS. This prevents a
    command from overwriting one of its input files, whatever that is named.
    """
    if output.exists() and not output.is_file():
        raise ValueError(f"-o: {output} is not a regular file; allowed: the name of a file to write")
    if output.exists() and h5py.is_hdf5(output):
        raise ValueError(f"-o: {output} holds results, which would be lost; allowed: any other file")
    if output.exists() and output.suffix[1:].lower() not in extensions:
        raise ValueError(f"-o: {output} exists, and would be lost; allowed: a new file, or .{', .'.join(extensions)}")
    if output.exists() and not os.access(output, os.W_OK):
        raise ValueError(f"-o: cannot write {output}: it is read-only")
    target = output.resolve()
    try:
        temporary_directory = tempfile.TemporaryDirectory(prefix=".pherosweep-", dir=target.parent)
    except OSError as error:
        raise ValueError(f"-o: cannot write {output}: {error.strerror}") from error
    with temporary_directory:
        temporary_path = Path(temporary_directory.name) / output.name
        yield temporary_path
        if output.exists() and not _has_expected_contents(output):
            raise ValueError(f"-o: {output} exists, was not written by this command, and would be lost; "
                             "choose another output, or remove it")
        with temporary_path.open("rb") as stream:
            if target.exists():
                shutil.copymode(target, temporary_path)
            os.fsync(stream.fileno())
        os.replace(temporary_path, target)


def _has_expected_contents(path: Path) -> bool:
    contents = path.read_bytes()
    pattern = CONTENT_PATTERNS.get(path.suffix[1:].lower())
    return not contents or (pattern is not None and re.match(pattern, contents, re.DOTALL) is not None)
