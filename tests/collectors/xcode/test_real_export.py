"""A real export of a language model's compute kernels."""

from support.harness import DATA, TestCase, main, snapshot


class RealExport(TestCase):
    def test_23_encoders_whose_costs_add_up(self):
        page = snapshot(f"--xcode.profiles={DATA}/apple/xcode")
        costs = page.values("gpu_shader_encoder_cost_ratio", "encoder")
        self.assertEqual((len(costs), page.value("gpu_shader_encoders")), (23, 23))
        self.assertAlmostEqual(sum(costs.values()), 0.99995)
        self.assertAlmostEqual(page.value("gpu_shader_encoder_occupancy_ratio", encoder="9"), 0.4167)
        self.assertEqual(page.value("gpu_shader_encoder_column_value", encoder="0", counter="Kernel ALU Instructions"), 69307856)


if __name__ == "__main__":
    main(needs_data="apple/xcode")
