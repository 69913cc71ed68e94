"""The simulated machine."""

from support.harness import Exporter, TestCase, eventually, main, names_listed_by


class Demo(TestCase):
    def test_it_serves_every_family_with_values_that_move(self):
        with Exporter("--demo", "--sample.interval=100ms") as exporter:
            first = exporter.scrape()

            def moved():
                page = exporter.scrape()
                pairs = zip(page.find("gpu_power_watts"), first.find("gpu_power_watts"))
                return page if all(new.value != old.value for new, old in pairs) else None

            page = eventually(moved)
        self.assertEqual(names_listed_by("metrics") - {s.name for s in page.samples}, set())
        self.assertEqual({s.labels["driver"] for s in page.find("gpu_info")}, {"demo"})
        self.assertEqual({s.labels["vendor"] for s in page.find("gpu_info")},
                         {"amd", "apple", "intel", "nvidia"})
        self.assertEqual([s.labels["source"] for s in page.find("gputally_source_up")], ["demo"])
        self.assertEqual(page.value("gputally_dropped_values_total"), 0)


if __name__ == "__main__":
    main()
