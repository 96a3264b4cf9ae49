"""Packs the IR on standard input with the given compiler, and prints its last kernel's fingerprint."""

import struct
import subprocess
import sys
from pathlib import Path

HEADER_BYTES, SECTION_BYTES, FINGERPRINTS, FINGERPRINT_BYTES = 48, 24, 11, 32

Path("in.ll").write_text(sys.stdin.read())
subprocess.run([sys.argv[1], "pack", "in.ll", "-o", "out.image"], check=True)
image = Path("out.image").read_bytes()
_, offset, size = struct.unpack_from("<3Q", image, HEADER_BYTES + FINGERPRINTS * SECTION_BYTES)
assert size == 2 * FINGERPRINT_BYTES
print(image[offset + FINGERPRINT_BYTES :][:16].hex())
