"""The docs say what the program does."""

import re

from support.harness import REPOSITORY, TestCase, main, names_listed_by, run


class Docs(TestCase):
    def test_the_metrics_reference_is_current(self):
        self.assertEqual((REPOSITORY / "docs/metrics.md").read_text(), run("metrics").stdout,
                         "refresh it: scripts/run metrics > docs/metrics.md")

    def test_the_rules_of_health_are_current(self):
        table = run("health-rules").stdout
        self.assertIn("| `lost` | failed |", table)
        self.assertTrue((REPOSITORY / "docs/health.md").read_text().endswith(table), "refresh it from: scripts/run health-rules")

    def test_every_flag_is_documented(self):
        flags = set(re.findall(r"(?m)^ {2,14}(--[\w.-]+)", run("--help-all").stdout))
        self.assertIn("--sample.interval", flags)
        manual = (REPOSITORY / "docs/configuration.md").read_text()
        self.assertEqual([flag for flag in flags if f"`{flag}`" not in manual], [])

    def test_every_link_leads_somewhere(self):
        for page in [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]:
            for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```", "", page.read_text())):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), (page.name, name))
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text()) if anchor else [""]
                self.assertIn(anchor, [re.sub(r"[^\w-]", "", title.lower().replace(" ", "-")) for title in headings], page.name)

    def test_every_metric_in_the_docs_exists(self):
        known = names_listed_by("metrics")
        for page in [REPOSITORY / "README.md", *REPOSITORY.glob("docs/*.md")]:
            named = set(re.findall(r"\b(?:gpu|gputally)_\w+_(?:total|ratio|bytes|watts|info|celsius)\b",
                                   page.read_text()))
            self.assertEqual(named - known, set(), page)


if __name__ == "__main__":
    main()
