"""Which libraries a static link took in, and their licences, from Debian's packages."""
import gzip
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

COMMON_LICENCES = Path("/usr/share/common-licenses")

# Each archive's Debian package and licence. One that is not here stops the build.
KNOWN = {
    "libbz2": ("libbz2-dev", "bzip2-1.0.6"),
    "libc": ("libc6-dev", "LGPL-2.1-or-later"),
    "libdw": ("libdw-dev", "LGPL-3.0-or-later"),
    "libelf": ("libelf-dev", "LGPL-3.0-or-later"),
    "libiberty": ("libiberty-dev", "LGPL-2.1-or-later"),
    "libjansson": ("libjansson-dev", "MIT"),
    "liblzma": ("liblzma-dev", "LicenseRef-Public-Domain"),
    "libnettle": ("nettle-dev", "LGPL-3.0-or-later"),
    "libpcre2-8": ("libpcre2-dev", "BSD-3-Clause"),
    "libunwind": ("libunwind-dev", "MIT"),
    "libunwind-generic": ("libunwind-dev", "MIT"),
    "libz": ("zlib1g-dev", "Zlib"),
    "libzstd": ("libzstd-dev", "BSD-3-Clause"),
}

# Our own, and GCC's, whose runtime exception asks nothing of a program that GCC or clang compiled.
WITHOUT_TERMS = {"libunscathed", "libgcc", "libgcc_eh"}


class PackagingError(Exception):
    pass


@dataclass(frozen=True, order=True)
class Library:
    source: str
    version: str
    licence: str
    copyright: bytes


def source_of(package, root):
    """The name and version of its source package. A sysroot has no database of packages."""
    if root == Path("/"):
        query = "dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}\n", package
        return subprocess.check_output(query, text=True).split()[:2]
    with gzip.open(root / "usr/share/doc" / package / "changelog.Debian.gz", "rt") as changelog:
        return re.match(r"(\S+) \((.*?)\)", changelog.readline()).groups()


def describe(archive, root):
    if archive.stem not in KNOWN:
        raise PackagingError(f"the licence of {archive} is not known; add it to {__file__}")
    package, licence = KNOWN[archive.stem]
    notice = root / "usr/share/doc" / package / "copyright"
    if not archive.parent.resolve().is_relative_to(root / "usr/lib") or not notice.exists():
        raise PackagingError(f"{archive} is not from Debian's {package}, so its source is not known")
    return Library(*source_of(package, root), licence, notice.read_bytes())


def linked_libraries(link_map, root):
    """`root` is where the libraries' packages are installed or unpacked."""
    members = link_map.read_text().partition("Archive member included")[2].split("\n\n")[1]
    archives = set(map(Path, re.findall(r"^(?!Local IFUNC)(\S.*?\.a)\(", members, re.M)))
    found = [describe(path, root.resolve()) for path in sorted(archives) if path.stem not in WITHOUT_TERMS]
    if not found:
        raise PackagingError(f"{link_map} names no library")
    return set(found)


def licence_files(libraries):
    """The texts to carry, by file name."""
    files = {f"{library.source}.copyright": library.copyright for library in sorted(libraries)}
    # The LGPL 3 is a set of additions to the GPL 3.
    names = {"LGPL-2.1", "LGPL-3", "GPL-3"}
    mentioned = re.findall(r"common-licenses/([\w.-]*\w)", b"".join(files.values()).decode(errors="replace"))
    names.update(name for name in mentioned if (COMMON_LICENCES / name).exists())
    files.update((name, (COMMON_LICENCES / name).read_bytes()) for name in names)
    return files
