"""Xcode's Counters exports, as Xcode and spreadsheets save them."""

from fakes.sysfs import write
from support.harness import Page, TestCase, main, parse_text, run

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

    def test_an_ambiguous_or_cut_file_is_refused_with_its_cause(self):
        cases = {"line 2: '25,000%'": table().replace("25.000", "25,000"), "line 2: '8 058'": table().replace("8,058", "8 058"),
                 "line 3 has 10 cells": table()[:-3], "line 2 has 12 cells": table(","), "no rows": table().split("\n")[0],
                 "UTF-16": table().encode("utf-16"), "no header": "a,b\n1,2\n", "quoted cell": table(",", quote='"')[:-2],
                 "line 2: '８": table().replace("8,058", "８０５８"), "line 2 has neither": "Name,Execution Cost\n,%\nblur,25\n",
                 "16 MiB": table() + "\n" * (17 << 20)}
        page, log = self.read({f"{number}.csv": text for number, text in enumerate(cases.values())})
        self.assertEqual([s.value for s in page.samples if "profile" in s.labels], [1] * len(cases))
        for number, cause in enumerate(cases):
            self.assertRegex(log, f"profile {number}.csv .*{cause}")


if __name__ == "__main__":
    main()
