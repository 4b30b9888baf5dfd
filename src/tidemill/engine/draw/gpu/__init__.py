"""Drawing on a GPU: the plan of a frame, which runs on the CPU, and the stages that become WGSL."""
