"""The library's documented example, against an installed package and through FetchContent."""

import re

from support.example import build_example, code_blocks, git_url_of_a_copy, install
from support.harness import TestCase, call, main

SOURCE = code_blocks("library.md", "cpp")[0]
PROJECT, FETCH = code_blocks("library.md", "cmake")


class Example(TestCase):
    def check(self, project, *options):
        lines = call(build_example(self.folder, SOURCE, project, *options), "--demo").splitlines()
        self.assertEqual(len(lines), 5)
        busy, watts = re.fullmatch(r"NVIDIA H100 80GB HBM3: ([\d.]+) % busy, ([\d.]+) W", lines[0]).groups()
        self.assertAlmostEqual(float(busy), 82, delta=8)
        self.assertAlmostEqual(float(watts), 590, delta=60)

    def test_installed(self):
        self.check(PROJECT, f"-DCMAKE_PREFIX_PATH={install(self.folder)}")

    def test_fetched(self):
        fetch = FETCH.replace("URL_OF_THIS_REPOSITORY", git_url_of_a_copy(self.folder))
        self.check(re.sub(r"find_package.*", fetch, PROJECT), "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")


if __name__ == "__main__":
    main()
