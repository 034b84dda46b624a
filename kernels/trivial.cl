/* After several faults in a row, shows whether a device can still run anything. */

kernel void trivial(global uint *word) { *word += 1; }
