"""Drawing on a GPU: the plan of a frame, which runs on the CPU, and the stages that become WGSL.

The plan makes every decision, so that the two hosts, `platform.gpu` and the page's `gpu.js`, only
create objects and issue steps. They read `Plan`, `Step` and `DrawSetup` by the names of their
fields, so a rename here must be made there too.

Read `draw_calls`, `plan` and `submission` for the CPU's side. Then read `bindings`, and the stages
in `quads`, `meshes` and `copies`.
"""
