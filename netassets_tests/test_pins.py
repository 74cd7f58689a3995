"""`make` installs with constraints.txt, so a pin outside its bounds stops it, if only on some Pythons."""

import tomllib
from itertools import chain, product
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PYTHONS = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{minor}" for minor in range(30)))
PLATFORMS = [("linux", "x86_64"), ("darwin", "x86_64"), ("darwin", "arm64"), ("win32", "AMD64")]


def in_force(lines, environment):
    for requirement in map(Requirement, lines):
        if requirement.marker is None or requirement.marker.evaluate(environment):
            yield canonicalize_name(requirement.name), requirement.specifier


@pytest.mark.parametrize(("python", "platform"), list(product(PYTHONS, PLATFORMS)))
def test_each_library_is_pinned_within_its_bounds(python, platform):
    environment = {"python_version": python, "python_full_version": f"{python}.0"}
    environment["sys_platform"], environment["platform_machine"] = platform
    pins = dict(in_force((ROOT / "constraints.txt").read_text().splitlines(), environment))
    declared = chain(PROJECT["dependencies"], *PROJECT["optional-dependencies"].values())
    for name, bounds in in_force(declared, environment):
        if name != PROJECT["name"]:
            [pin] = pins[name]
            assert pin.version in bounds, name
