"""Python's zlib reads what the exporter compresses."""

import random

from support.harness import IS_WINDOWS, Exporter, TestCase, eventually, main
from support.wine import windows_path


class Gzip(TestCase):
    def test_a_page_of_many_blocks_and_little_repetition_comes_back_whole(self):
        generator = random.Random(1)
        rows = "".join(f"{generator.randbytes(200).hex()},{number}%\n" for number in range(3000))
        (self.folder / "big.csv").write_text("Name,Execution Cost\n" + rows)
        with Exporter(f"--xcode.profiles={windows_path(self.folder) if IS_WINDOWS else self.folder}") as exporter:
            eventually(lambda: b"\ngpu_shader_encoders" in exporter.request().body)
            plain, packed = exporter.request(), exporter.request(headers={"Accept-Encoding": "gzip"})
        ours, theirs = ([line for line in page.body.splitlines() if line.startswith(b"gpu_shader")] for page in (packed, plain))
        self.assertGreater(len(theirs), 3000)
        self.assertTrue(ours == theirs)
        self.assertLess(int(packed.headers["Content-Length"]), 0.6 * len(plain.body))

    def test_every_page_shrinks_to_a_quarter_whatever_the_heap_held_before(self):
        with Exporter("--demo") as exporter:
            for _ in range(300):
                page = exporter.request(headers={"Accept-Encoding": "gzip"})
                self.assertLess(int(page.headers["Content-Length"]), len(page.body) / 4)


if __name__ == "__main__":
    main()
