"""Xcode's Counters exports, as Xcode and spreadsheets save them."""

from collections import Counter

from fakes.sysfs import write
from support.harness import IS_SANITIZED, Page, TestCase, main, parse_text, run

ROWS = [["Thumbnails", "Name", "Execution Cost", "Kernel Occupancy", "ALU Limiter", "Invocations", "Read", "Bandwidth", "Time", "Misses", ""],
        ["-", "546 Compute Encoder 0 0x1", "25.000%", "12.50%", "50%", "8,058 ", "1.5 MiB", "2 GB/s", "76.5 µs", "1.00%", ""],
        ["-", "901 Compute Encoder 0 0x1", "75.000%", "-", "0.00%", "1,234,567 ", "12 parsecs", "", "2 ms", "0%", ""]]


def table(separator="\t", end="\n", quote=""):
    return "".join(separator.join(quote + cell + quote for cell in row) + end for row in ROWS)


class Exports(TestCase):
    def read(self, files):
        for name, text in files.items():
            write(self.folder / name, text if isinstance(text, bytes) else text.encode())
        result = run("snapshot", f"--xcode.profiles={self.folder}", "--no-collector.drm")
        return Page(parse_text(result.stdout)), result.stderr

    def test_values_are_in_base_units_however_the_file_was_saved(self):
        files = {"plain.txt": table(), "no extension": table(end="\r"), "excel.CSV": "\ufeff" + table(",", "\r\n", '"'),
                 "titled.tsv": "Build 7\n\n" + table() + "\n\t\t\n", "semicolons.csv": table(";"), "unended.txt": table()[:-1]}
        page, _ = self.read(files | {"README.txt": "Put profiles here.", "._plain.txt": b"\0\5"})
        self.assertEqual(page.values("gpu_shader_profile_error", "profile"), dict.fromkeys(files, 0))
        for profile in files:
            self.assertEqual(
                {(s.name[19:], s.labels["encoder"], s.labels.get("counter")): s.value for s in page.samples
                 if s.labels.get("profile") == profile and "encoder" in s.labels and "name" not in s.labels},
                {("cost_ratio", "0", None): 0.25, ("cost_ratio", "1", None): 0.75, ("occupancy_ratio", "0", "Kernel Occupancy"): 0.125,
                 ("limiter_ratio", "0", "ALU Limiter"): 0.5, ("limiter_ratio", "1", "ALU Limiter"): 0,
                 ("column_value", "0", "Invocations"): 8058, ("column_value", "1", "Invocations"): 1234567,
                 ("column_bytes", "0", "Read"): 1.5 * 2**20, ("column_bytes_per_second", "0", "Bandwidth"): 2e9,
                 ("column_seconds", "0", "Time"): 76.5e-6, ("column_seconds", "1", "Time"): 0.002,
                 ("column_ratio", "0", "Misses"): 0.01, ("column_ratio", "1", "Misses"): 0}, profile)

    def test_the_comma_separated_export_has_bare_percentages_and_repeated_names(self):
        page, _ = self.read({"Counters.csv": "Index,Encoder FunctionIndex,CommandBuffer Label,Encoder Label,,ALU Utilization,Calls,Calls\n"
                                             '1,546,Command Buffer 2,"blur, ""wide""",,62.5,3,4\n'})
        self.assertEqual(page.value("gpu_shader_encoder_info", name='blur, "wide"'), 1)
        self.assertEqual(page.values("gpu_shader_encoder_column_ratio", "counter"), {"ALU Utilization": 0.625})
        self.assertEqual(page.values("gpu_shader_encoder_column_value", "counter"), {"Calls": 3, "Calls (2)": 4})

    def test_both_exports_of_one_capture_give_the_same_series(self):
        """Names and figures are from a real pair: github.com/tmc/gputrace, testdata/xcode-oracle."""
        cells = [("Bytes Read From Device Memory", "2312832 bytes", "2312832.00"), ("Device Memory Bandwidth", "8.60 GiB/s", "8.60"),
                 ("L1 Buffer Residency", "22.64%", "22.64"), ("Buffer L1 Miss Rate", "80.11 ", "80.11"),
                 ("Occupancy Manager Target", "100.00%", "100.00"), ("Buffer L1 Read Accesses", "93.48%", "93.48"),
                 ("Kernel ALU Float Instructions", "50.22%", "50.22"), ("Kernel ALU Instructions", "69,307,856 ", "69307856.00"),
                 ("Texture Accesses", "0 ", "0.00"), ("Pixels Stored", "0 ", "0.00"), ("Texture Pixels Stored", "0.00%", "0.00"),
                 ("Primitives Culled (Back-Face)", "0.00%", "0.00"), ("Post Clipped Primitives", "0 ", "0.00"),
                 ("Sampler Calls/VS Invocation", "0.00 ", "0.00"), ("2D Texture Sampler Calls", "0.00%", "0.00"),
                 ("Tiled Vertex Buffer Bytes", "0 bytes", "0.00"), ("Predicated Texture Thread Reads", "100.00%", "100.00")]
        names, tabbed, bare = zip(*cells)
        page, _ = self.read({"a.txt": "\t".join(["Thumbnails", "Name", *names]) + "\n" + "\t".join(["-", "blur", *tabbed]) + "\n",
                             "b.csv": ",".join(["Index", "Encoder Label", *names]) + "\n" + ",".join(["1", "blur", *bare]) + "\n"})
        with_tabs, with_commas = ({(s.name, s.labels["counter"]): s.value for s in page.samples
                                   if s.labels.get("profile") == profile and "counter" in s.labels} for profile in ("a.txt", "b.csv"))
        self.assertEqual(with_commas, with_tabs)
        self.assertEqual(len(with_commas), len(cells))
        self.assertEqual(with_commas["gpu_shader_encoder_column_bytes_per_second", "Device Memory Bandwidth"], 8.6 * 2**30)

    def test_a_frame_with_thousands_of_encoders_keeps_its_most_telling_columns_whole(self):
        others = 18 if IS_SANITIZED else 238  # under a sanitizer, a real frame's read would be overdue
        names = [f"Calls {n}" for n in range(others)] + ["Clip Unit Limiter", "GPU Read Bandwidth", "F32 Limiter", "FS Occupancy"]
        rows = (f"{n},pass {n}," + ",".join(["1.00"] * others + ["0.00", "2.00", "30.00", "40.00"]) for n in range(4000))
        page, _ = self.read({"frame.csv": "\n".join(["Index,Encoder Label," + ",".join(names), *rows, ""])})
        self.assertEqual(Counter(s.labels["counter"] for s in page.samples if "counter" in s.labels),
                         dict.fromkeys(names[-3:], 4000))
        self.assertEqual([page.value(f"gpu_shader_{name}") for name in ("encoders", "omitted_columns", "profile_error")], [4000, others + 1, 0])

    def test_an_export_without_names_is_refused_and_not_passed_over(self):
        page, log = self.read({"kernels.txt": "Execution Cost\tKernel Occupancy\n3.5%\t12.9%\n", "notes.txt": "Watch the occupancy\n"})
        self.assertEqual(page.values("gpu_shader_profile_error", "profile"), {"kernels.txt": 1})
        self.assertRegex(log, "kernels.txt .*no header")
        self.assertRegex(run("snapshot", f"--xcode.profiles={self.folder}/notes.txt").stderr, "notes.txt .*no header")

    def test_an_ambiguous_or_cut_file_is_refused_with_its_cause(self):
        cases = {"line 2: '25,000%'": table().replace("25.000", "25,000"), "line 2: '8 058'": table().replace("8,058", "8 058"),
                 "line 3 has 10 cells": table()[:-3], "line 2 has 12 cells": table(","), "no rows": table().split("\n")[0],
                 "UTF-16": table().encode("utf-16"), "no header": "a,b\n1,2\n", "quoted cell": table(",", quote='"')[:-2],
                 "line 2: '８": table().replace("8,058", "８０５８"), "line 2 has neither": "Name,Execution Cost\n,%\nblur,25\n",
                 "over 9000 encoders": table() * 4501, "16 MiB": table() + "\n" * (17 << 20)}
        page, log = self.read({f"{number}.csv": text for number, text in enumerate(cases.values())})
        self.assertEqual([s.value for s in page.samples if "profile" in s.labels], [1] * len(cases))
        for number, cause in enumerate(cases):
            self.assertRegex(log, f"profile {number}.csv .*{cause}")


if __name__ == "__main__":
    main()
