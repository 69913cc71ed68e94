"""Builds the examples in the docs as their readers would, outside the checkout."""

import re
import shutil

from fakes.sysfs import write
from support.harness import BUILD, REPOSITORY, call


def code_blocks(page, language):
    return re.findall(f"(?s)```{language}\n(.*?)```", (REPOSITORY / "docs" / page).read_text())


def install(folder):
    call("cmake", "--install", BUILD, "--prefix", folder / "prefix")
    return folder / "prefix"


def git_url_of_a_copy(folder):
    """The working tree as it stands, whether committed or not."""
    copy = folder / "gputally.git"
    shutil.copytree(REPOSITORY, copy, symlinks=True, ignore=shutil.ignore_patterns(".git", "build"))
    for command in (["init", "-b", "main"], ["add", "."], ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "Copy"]):
        call("git", *command, cwd=copy)
    return copy.as_uri()


def build_example(folder, source, project, *options):
    write(folder / "main.cpp", source)
    write(folder / "CMakeLists.txt", project)
    call("cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build", *options)
    call("cmake", "--build", folder / "build", "--target", "example", "-j", "2")
    return folder / "build/example"
