"""The arithmetic of the check against powermetrics."""

from apple_check import our_means, powermetrics_means
from support.harness import TestCase, main


def sample(milliseconds, percent, megahertz, milliwatts):
    return (f"*** Sampled system activity (a date) ({milliseconds}ms elapsed) ***\nGPU HW active frequency: {megahertz} MHz\n"
            f"GPU HW active residency:  {percent}% (338 MHz: .99%)\nGPU Power: {milliwatts} mW\n")


def page(busy, idle, joules):
    return (f'gpu_busy_seconds_total{{gpu="a"}} {busy}\ngpu_idle_seconds_total{{gpu="a"}} {idle}\n'
            f'gpu_energy_joules_total{{gpu="a"}} {joules}\ngpu_performance_state_hertz{{gpu="a",state="P1"}} 500000000\n'
            f'gpu_performance_residency_seconds_total{{gpu="a",state="P1"}} {busy}\n')


class AppleCheck(TestCase):
    def test_both_sides_give_the_same_means(self):
        expected = (0.25, 5e8, 1.5)
        self.assertEqual(powermetrics_means(sample(1000.0, "100.00", 500, 6000) + sample(3000.0, "0.00", 0, 0)), expected)
        self.assertEqual(our_means(page(1, 1, 1), page(2, 4, 7)), expected)


if __name__ == "__main__":
    main()
