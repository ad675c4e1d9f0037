"""Packs the static programs as archives, wheels and an npm package. `make packages` runs it.

The same programs always give the same bytes.
"""
import argparse
import base64
import gzip
import hashlib
import io
import json
import string
import sys
import tarfile
import time
import zipfile
from dataclasses import dataclass
from pathlib import Path

from linked_libraries import PackagingError, licence_files, linked_libraries

HERE = Path(__file__).resolve().parent
SUMMARY = "Keep a test suite from harming the machine that runs it"
OLDEST_AST_GREP = "0.41.0"
# The start of 1980, the earliest that a zip file can hold.
FILE_TIME = 315532800


class Executable(bytes):
    """The contents of a file that may be run."""


@dataclass
class Build:
    cpu: str
    program: Executable
    libraries: set


def mode_of(contents):
    return 0o755 if isinstance(contents, Executable) else 0o644


def below(directory, files):
    return {f"{directory}/{name}": contents for name, contents in files.items()}


def read_tree(top):
    return {str(path.relative_to(top)): path.read_bytes() for path in top.rglob("*") if path.is_file()}


def write_tar(path, files):
    with gzip.GzipFile(path, "wb", mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
        for name, contents in sorted(files.items()):
            entry = tarfile.TarInfo(name)
            entry.size, entry.mode, entry.mtime = len(contents), mode_of(contents), FILE_TIME
            tar.addfile(entry, io.BytesIO(contents))


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, contents in files.items():
            entry = zipfile.ZipInfo(name, time.gmtime(FILE_TIME)[:6])
            entry.external_attr = (0o100000 | mode_of(contents)) << 16
            archive.writestr(entry, contents, zipfile.ZIP_DEFLATED)


def licences(version, libraries):
    rows = (f"    {each.source:<12}{each.version:<24}{each.licence}" for each in sorted(libraries))
    template = string.Template((HERE / "NOTICE.in").read_text())
    notice = template.substitute(version=version, libraries="\n".join(rows))
    ours = {"LICENSE": (HERE.parent / "LICENSE").read_bytes(), "NOTICE": notice.encode()}
    return {**ours, **licence_files(libraries)}


def licence_expression(libraries):
    return " AND ".join(sorted({"MIT", *(library.licence for library in libraries)}))


def write_archive(output, version, build, data):
    name = f"unscathed-{version}-linux-{build.cpu}"
    files = {
        "bin/unscathed": build.program,
        **below("share", data),
        **below("share/doc/unscathed/licenses", licences(version, build.libraries)),
    }
    write_tar(output / f"{name}.tar.gz", below(name, files))


def record_line(name, contents):
    digest = base64.urlsafe_b64encode(hashlib.sha256(contents).digest()).rstrip(b"=")
    return f"{name},sha256={digest.decode()},{len(contents)}\n"


def write_wheel(output, version, build, data):
    name = f"unscathed-{version}"
    platforms = [f"{libc}_{build.cpu}" for libc in ("manylinux2014", "manylinux_2_17", "musllinux_1_1")]
    texts = licences(version, build.libraries)
    metadata = [
        "Metadata-Version: 2.4",
        "Name: unscathed",
        f"Version: {version}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {licence_expression(build.libraries)}",
        *(f"License-File: {file}" for file in sorted(texts)),
        "Classifier: Operating System :: POSIX :: Linux",
        "Classifier: Topic :: Software Development :: Testing",
        "Provides-Extra: guards",
        f'Requires-Dist: ast-grep-cli>={OLDEST_AST_GREP}; extra == "guards"',
        "Description-Content-Type: text/markdown",
        "",
        (HERE.parent / "README.md").read_text(),
    ]
    wheel = ["Wheel-Version: 1.0", "Generator: unscathed", "Root-Is-Purelib: false"]
    wheel += (f"Tag: py3-none-{platform}" for platform in platforms)
    files = {
        f"{name}.data/scripts/unscathed": build.program,
        **below(f"{name}.data/data/share", data),
        **below(f"{name}.dist-info/licenses", texts),
        f"{name}.dist-info/METADATA": "\n".join(metadata).encode(),
        f"{name}.dist-info/WHEEL": "\n".join([*wheel, ""]).encode(),
    }
    files = dict(sorted(files.items()))
    record = f"{name}.dist-info/RECORD"
    files[record] = "".join([*(record_line(*file) for file in files.items()), f"{record},,\n"]).encode()
    write_zip(output / f"{name}-py3-none-{'.'.join(platforms)}.whl", files)


def write_npm_package(output, version, builds, data):
    libraries = set().union(*(build.libraries for build in builds))
    pages = {name: contents for name, contents in data.items() if name.startswith("man/")}
    # It names no "os": that would fail the whole install of a project for a colleague on macOS.
    manifest = {
        "name": "unscathed",
        "version": version,
        "description": SUMMARY,
        "license": licence_expression(libraries),
        "bin": {"unscathed": "bin/unscathed"},
        "man": sorted(pages),
        "preferUnplugged": True,
        "optionalDependencies": {"@ast-grep/cli": f">={OLDEST_AST_GREP}"},
    }
    files = {
        "package.json": json.dumps(manifest, indent=2).encode() + b"\n",
        "README.md": (HERE.parent / "README.md").read_bytes(),
        "bin/unscathed": Executable((HERE / "npm-launcher").read_bytes()),
        **{f"bin/{build.cpu}/unscathed": build.program for build in builds},
        **pages,
        **below("licenses", licences(version, libraries)),
    }
    write_tar(output / f"unscathed-{version}.tgz", below("package", files))


def write_sums(output):
    files = sorted(read_tree(output).items())
    lines = (f"{hashlib.sha256(contents).hexdigest()}  {name}\n" for name, contents in files)
    (output / "SHA256SUMS").write_text("".join(lines))


def read_build(cpu, directory, root):
    program = Executable(Path(directory, "unscathed-static").read_bytes())
    return Build(cpu, program, linked_libraries(Path(directory, "unscathed-static.map"), Path(root)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--version", required=True)
    parser.add_argument("--output", required=True, type=Path, help="a directory to make")
    parser.add_argument("--data", required=True, type=Path, help="an installed share directory")
    parser.add_argument("--sources", required=True, type=Path, help="gets the list for library-sources")
    parser.add_argument(
        "--build", required=True, action="append", nargs=3, metavar=("CPU", "DIRECTORY", "SYSROOT")
    )
    options = parser.parse_args()

    builds = [read_build(*build) for build in options.build]
    data = read_tree(options.data)
    options.output.mkdir()
    for build in builds:
        write_archive(options.output, options.version, build, data)
        write_wheel(options.output, options.version, build, data)
    write_npm_package(options.output, options.version, builds, data)
    write_sums(options.output)
    copyleft = (each for build in builds for each in build.libraries if "GPL" in each.licence)
    options.sources.write_text("".join(sorted({f"{each.source}={each.version}\n" for each in copyleft})))


if __name__ == "__main__":
    try:
        main()
    except (PackagingError, OSError) as error:
        sys.exit(f"make packages: {error}")
