"""Textured triangles and a full-screen frag on the CPU rasteriser, beside Mesa's lavapipe."""

import numpy as np
import wgpu

import tidemill
from benchmarks.games import terrain
from benchmarks.games.figures import ART, HEIGHT, WIDTH
from benchmarks.support.harness import Figure, race, report, speedup

SHADERS = """
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var reader: sampler;
struct Varying { @builtin(position) place: vec4f, @location(0) uv: vec2f }

@vertex fn hills(@location(0) p: vec3f, @location(1) uv: vec2f) -> Varying {
    return Varying(vec4f(p.x * %f, p.y * %f, p.z - 0.3, p.z), uv);
}
@fragment fn textured(in: Varying) -> @location(0) vec4f {
    return textureSample(image, reader, in.uv);
}
@vertex fn cover(@builtin(vertex_index) n: u32) -> Varying {
    let uv = vec2f(f32(n & 1) * 2, f32(n & 2));
    return Varying(vec4f(uv.x * 2 - 1, 1 - uv.y * 2, 0, 1), uv);
}
@fragment fn vignette(in: Varying) -> @location(0) vec4f {
    let offset = in.uv - 0.5;
    let light = textureSample(image, reader, in.uv).rgb * (3 - dot(offset, offset) * 4);
    return vec4f(light / (1 + light), 1);
}
""" % (terrain.PROJECTION.c0.x, terrain.PROJECTION.c1.y)  # noqa: UP031
OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha", "operation": "add"}


class Lavapipe:
    """The frame of `games/terrain.py` through wgpu, with its buffers uploaded once."""

    def __init__(self):
        adapter = wgpu.gpu.request_adapter_sync(force_fallback_adapter=True)
        self.device = device = adapter.request_device_sync()
        self.module = device.create_shader_module(code=SHADERS)
        self.scene, self.window = self.image(WIDTH, HEIGHT), self.image(WIDTH, HEIGHT)
        self.depth = self.image(WIDTH, HEIGHT, "depth32float", "RENDER_ATTACHMENT")
        art, texels = self.image(16, 16), ART.copy()
        texels[..., :3] = np.round(ART[..., :3] * (ART[..., 3:] / 255))
        device.queue.write_texture({"texture": art}, texels, {"bytes_per_row": 64}, (16, 16, 1))
        self.vertices = device.create_buffer_with_data(data=terrain.POINTS, usage="VERTEX")
        self.indices = device.create_buffer_with_data(
            data=terrain.INDICES.astype("u4"), usage="INDEX"
        )
        fields = [
            {"format": "float32x3", "offset": 0, "shader_location": 0},
            {"format": "float32x2", "offset": 12, "shader_location": 1},
        ]
        self.hills = self.stage(
            {"entry_point": "hills", "buffers": [{"array_stride": 20, "attributes": fields}]},
            "textured",
            (art, "repeat"),
            {"color": OVER, "alpha": OVER},
            {"format": "depth32float", "depth_write_enabled": True, "depth_compare": "less-equal"},
        )
        self.finish = self.stage(
            {"entry_point": "cover"}, "vignette", (self.scene, "clamp-to-edge")
        )

    def image(self, width, height, format="rgba8unorm", usage=None):
        usage = usage or "RENDER_ATTACHMENT|TEXTURE_BINDING|COPY_DST|COPY_SRC"
        return self.device.create_texture(size=(width, height, 1), format=format, usage=usage)

    def stage(self, vertex, frag, source, blend=None, depth=None):
        targets, (image, wrap) = [{"format": "rgba8unorm", "blend": blend}], source
        pipeline = self.device.create_render_pipeline(
            layout="auto",
            vertex={"module": self.module, **vertex},
            fragment={"module": self.module, "entry_point": frag, "targets": targets},
            depth_stencil=depth,
        )
        reader = self.device.create_sampler(
            address_mode_u=wrap, address_mode_v=wrap, min_filter="linear", mag_filter="linear"
        )
        entries = [
            {"binding": n, "resource": r} for n, r in enumerate((image.create_view(), reader))
        ]
        layout = pipeline.get_bind_group_layout(0)
        return pipeline, self.device.create_bind_group(layout=layout, entries=entries)

    def begin(self, encoder, target, stage, depth=None):
        color = {
            "view": target.create_view(),
            "clear_value": (0, 0, 0, 1),
            "load_op": "clear",
            "store_op": "store",
        }
        drawing = encoder.begin_render_pass(
            color_attachments=[color], depth_stencil_attachment=depth
        )
        drawing.set_pipeline(stage[0])
        drawing.set_bind_group(0, stage[1])
        return drawing

    def play(self):
        encoder = self.device.create_command_encoder()
        depth = {"view": self.depth.create_view(), "depth_clear_value": 1.0}
        depth |= {"depth_load_op": "clear", "depth_store_op": "discard"}
        drawing = self.begin(encoder, self.scene, self.hills, depth)
        drawing.set_vertex_buffer(0, self.vertices)
        drawing.set_index_buffer(self.indices, "uint32")
        drawing.draw_indexed(len(terrain.INDICES))
        drawing.end()
        drawing = self.begin(encoder, self.window, self.finish)
        drawing.draw(3)
        drawing.end()
        self.device.queue.submit([encoder.finish()])
        layout = {"bytes_per_row": WIDTH * 4}
        pixels = self.device.queue.read_texture(
            {"texture": self.window}, layout, (WIDTH, HEIGHT, 1)
        )
        return np.frombuffer(pixels, np.uint8).reshape(HEIGHT, WIDTH, 4)


def figures():
    match = tidemill.load(terrain).match()
    frames = {"Tidemill": lambda: match.render(WIDTH, HEIGHT), "lavapipe": Lavapipe().play}
    yield speedup("100,000 textured triangles and a full-screen frag", race(frames), "lavapipe", 1)
    ours, theirs = (play().astype(int) for play in frames.values())
    yield Figure(
        "Mean difference of the two frames", abs(ours - theirs).mean(), "of 255", at_most=2
    )


if __name__ == "__main__":
    raise SystemExit(report("Meshes", figures()))
