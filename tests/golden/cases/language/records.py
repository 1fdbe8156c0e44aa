# clythc: -a 'particles=Particle[:]' -a 'packets=Packet[:]' -a 'wind=(float32, float32[:])'
import numpy as np

import clyth
import clyth.runtime as clrt

Particle = np.dtype([("alive", bool), ("age", np.float64), ("at", np.float32, (3,))], align=True)
Packet = np.dtype([("length", np.uint16), ("body", [("int", np.int32)], (2,))])


@clyth.kernel
def drift(particles, packets, wind):
    i = clrt.get_global_id(0)
    p = particles[i]
    strength, direction = wind
    if p.alive:
        for k in range(3):
            p.at[k] += strength * direction[k]
        packets[i].body[1]["int"] = packets[i].length
