"""Makes the fake driver answer as the GPUs in an nvidia-smi report did."""

from fakes.nvidia import MIB, NvidiaMachine
from support import smi
from support.harness import DATA
from support.smi import FIGURES


def reports():
    for path in sorted((DATA / "nvidia").glob("*/*.xml")):
        yield path.name, smi.parse_xml(path.read_text())
    for path in sorted((DATA / "nvidia").glob("*/*.txt")):
        yield path.name, smi.parse_text(path.read_text().split("==NVSMI LOG==")[-1])  # the last is under load


def answers_of(gpu):
    def joined(text_paths, xml_paths, scale=1):
        values = [gpu.number(*paths) for paths in zip(text_paths, xml_paths)]
        return None if None in values else " ".join(str(round(value * scale)) for value in values)

    def memory(*parts):
        return joined([f"FB Memory Usage/{part}" for part in parts], [f"fb_memory_usage/{p.lower()}" for p in parts], MIB)

    rows = [figure for figure in FIGURES if figure.text.startswith("Remapped")]
    answers = {figure.key: joined([figure.text], [figure.xml], figure.key_scale) for figure in FIGURES if figure.key}
    return answers | {
        "Address": gpu.bus_id,
        "Name": gpu.texts("Product Name", "product_name")[0],
        "UUID": gpu.texts("GPU UUID", "uuid")[0],
        "MemoryInfo_v2": memory("Total", "Reserved", "Used"),
        "MemoryInfo": memory("Total", "Used"),
        "UtilizationRates": joined(["Utilization/G(?:PU|pu)", "Utilization/Memory"], ["utilization/gpu_util", "utilization/memory_util"]),
        "EncoderUtilization": joined(["Utilization/Encoder"], ["utilization/encoder_util"]),
        "DecoderUtilization": joined(["Utilization/Decoder"], ["utilization/decoder_util"]),
        "PerformanceState": joined(["Performance State"], ["performance_state"]),
        "RemappedRows": joined([row.text for row in rows], [row.xml for row in rows]),
        "MigMode": int(bool(gpu.slices())), "MaxMigDeviceCount": 7}


def machine_from(folder, gpus):
    machine = NvidiaMachine(folder, 0, {})
    script = {"system.Count": len(gpus), "system.DriverVersion": gpus[0].driver}
    for index, gpu in enumerate(gpus):
        script |= {f"{index}.{key}": value for key, value in answers_of(gpu).items()}
        for slot, (instance, size, used) in enumerate(gpu.slices()):
            script |= {f"{index}/{slot}.GpuInstanceId": instance, f"{index}/{slot}.MemoryInfo_v2": f"{size} 0 {used}"}
    machine.set(script)
    return machine
