"""streamData files, written by Python's plistlib."""

import plistlib
import struct
from plistlib import UID


class Object(dict):
    """An archived object of a class; its integers are inline."""


def archive(root, wrap=False):
    """With `wrap`, strings and data take their NSMutable form."""
    objects, known = ["$null"], {}

    def store(value):
        if id(value) in known:
            return known[id(value)][0]
        uid = UID(len(objects))
        known[id(value)] = uid, value
        objects.append(None)
        if isinstance(value, Object):
            value = {key: item if isinstance(item, int) or key == "$classname" else store(item) for key, item in value.items()}
        elif isinstance(value, dict):
            value = {"NS.keys": [store(key) for key in value], "NS.objects": [store(item) for item in value.values()]}
        elif isinstance(value, list):
            value = {"NS.objects": [store(item) for item in value]}
        elif wrap and isinstance(value, (str, bytes)):
            value = {"NS.string" if isinstance(value, str) else "NS.data": value}
        objects[uid.data] = value
        return uid

    top = {"root": store(root)}
    return plistlib.dumps({"$archiver": "NSKeyedArchiver", "$version": 100000, "$top": top, "$objects": objects}, fmt=plistlib.FMT_BINARY)


def counter_records(*records):
    """Each is cycles, sample type and encoder id."""
    return b"".join(b"GPRWCNTR" + struct.pack("<9Q", 123, *record, 0, 0, 0, 0, 0) for record in records)


def stream_data(encoders=((0, 0, 1), (1, 1)), names=("add", "")):
    """Each encoder lists the pipeline of each of its dispatches."""
    commands, encoder_table = [], b""
    for index, pipelines in enumerate(encoders):
        encoder_table += struct.pack("<3Q4I", 50 + index, 0, 999_000 + index, index, len(commands), 0, len(pipelines))
        commands += [(index, pipeline) for pipeline in pipelines]
    return Object({
        "$class": Object({"$classname": "GTMutableShaderProfilerStreamData"}), "version": 5, "unixTimestamp": 1777414324,
        "metalDeviceName": "Apple M4 Max", "metalPluginName": "AGXMetalG16X", "traceName": "tränce", "strings": list(names),
        "gpuCommandInfoSize": 32, "encoderInfoSize": 40, "pipelineStateInfoSize": 40, "commandBufferInfoSize": 32, "functionInfoSize": 48,
        "gpuCommandInfoData": b"".join(struct.pack("<4IQIi", i, e, 0, p, 8 + 6 * i, 2, -1) for i, (e, p) in enumerate(commands)),
        "encoderInfoData": encoder_table,
        "pipelineStateInfoData": b"".join(struct.pack("<3Q4I", 27 + i, 0, 0, i, sum(p == i for _, p in commands), i, 0) for i in range(len(names))),
        "commandBufferInfoData": bytes(32 * 3),
        "functionInfoData": b"".join(struct.pack("<3Q4I8x", 0, 0, 0, 0, i, 0, 0) for i in range(len(names))),
        "pipelinePerformanceStatistics": {28: {
            "Temporary register count": 44, "Uniform register count": 16, "Spilled bytes": 128, "Instruction count": 700,
            "Device load instruction count": 12, "FP16 instruction count": -1, "Compilation time in milliseconds": 12.5,
            "Compile Performance": {"Function Name": "matmul"}}},
        "APSData": [archive({"ReplayerGPUTime": 9.0})],
        "APSTimelineData": [archive({"Timebase": [125, 3], "ReplayerGPUTime": 0.00916,
                                     "Command Buffer Timestamps": struct.pack("<6Q", 1000, 25_000, 0, 5, 900, 100)}),
                            archive({"Source": "APS_USC"})],
        "APSCounterData": [archive({
            "Encoder Infos": [struct.pack("<4I", 1, 2, 3, 4), struct.pack("<4I", 11, 12, 13, 14)],
            "Derived Counter Sample Data": [[counter_records((500, 4, 1), (100, 5, 2), (600, 5, 3), (9999, 5, 77), (9999, 6, 0xFFFFFFFF))],
                                            [[counter_records((150, 5, 11))], counter_records((150, 5, 14))]]})]})
