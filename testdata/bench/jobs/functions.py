"""Short functions that are very slow if nothing is stored between their steps."""
from .job import Array, Job, Library, plain


def power_step(xp: Library, a: Array, x: Array) -> Array:
    y = a @ x
    return a @ (y / abs(y).max())


def centred(xp: Library, x: Array) -> Array:
    y = x * x
    y = y - y.mean(0)
    return y - y.mean(1)[:, None]


def norm_gradient(xp: Library, x: Array, g: Array, up: Array) -> tuple[Array, ...]:
    r = 1 / xp.sqrt((x * x).mean(1, keepdims=True) + 1e-5)
    return r * (up * g - x * r * r * (up * g * x).mean(1, keepdims=True)), (up * x * r).sum(0)


def rolling(xp: Library, x: Array) -> Array:
    total = x.cumsum(1)
    return (total[:, 100:] - total[:, :-100]) / 100


def rotary(xp: Library, x: Array, c: Array, s: Array) -> Array:
    a, b = x[..., :64], x[..., 64:]
    return xp.concatenate((a * c - b * s, b * c + a * s), -1)


def diffuse(xp: Library, u: Array) -> Array:
    for _ in range(20):
        u = 0.25 * (xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1))
    return u


JOBS: dict[str, Job] = {
    "power_step": plain(
        "a[n,n], x[n] -> out[n]", "y = a @ x; out = a @ (y / max(abs(y)))",
        lambda d: dict(a=d.normal(d.big(8192), d.big(8192)), x=d.normal(d.big(8192))), power_step),
    "centre_twice": plain(
        "x[m,n] -> out[m,n]", "y = x*x; y = y - mean(y, axis=0); out = y - mean(y, axis=1)[:, None]",
        lambda d: dict(x=d.normal(d.big(16384), 4096)), centred),
    "norm_gradient": plain(
        "x[b,n], g[n], up[b,n] -> dx[b,n], dg[n]",
        """r = 1 / sqrt(mean(x*x, axis=1, keepdims=true) + 1e-5)
dx = r * (up*g - x*r*r * mean(up*g*x, axis=1, keepdims=true)); dg = sum(up*x*r, axis=0)""",
        lambda d: dict(x=d.normal(d.big(16384), 4096), g=d.normal(4096), up=d.normal(d.big(16384), 4096)),
        norm_gradient),
    "rolling_mean": plain(
        "x[n] -> out[m]", "total = cumsum(x); out = (total[100:] - total[:-100]) / 100",
        lambda d: dict(x=d.normal(d.big(1024), 65536)), rolling),
    "first_past": plain(
        "x[n], t[n] -> out", "out = t[argmax(cumsum(x) > 70000)]",
        lambda d: dict(x=d.below(3, d.big(512), 100000, dtype="f4"), t=d.normal(100000)),
        lambda xp, x, t: t[((x.cumsum(1) > 70000) * 1).argmax(1)]),
    "rotary": plain(
        "x[128], c[64], s[64] -> out[128]", "a = x[:64]; b = x[64:]; out = concatenate((a*c - b*s, b*c + a*s))",
        lambda d: dict(x=d.normal(32, d.big(16384), 128), c=d.normal(d.big(16384), 64), s=d.normal(d.big(16384), 64)),
        rotary),
    "stack_columns": plain(
        "a[n], b[n], c[n] -> out[n,3]", "out = stack((a, b, a*c), axis=1)",
        lambda d: {name: d.normal(d.big(1 << 25)) for name in "abc"},
        lambda xp, a, b, c: xp.stack((a, b, a * c), 1)),
    "mean_pool": plain(
        "x[h,w] -> out[p,q]", "out = x.reshape(h // 4, 4, w // 4, 4).mean(axis=(1, 3))",
        lambda d: dict(x=d.normal(d.big(128), 1024, 1024)),
        lambda xp, x: x.reshape(-1, 256, 4, 256, 4).mean((2, 4))),
    "diffuse": plain(
        "u[h,w] -> out[h,w]",
        "func step(v) { return 0.25 * "
        "(roll(v, 1, axis=0) + roll(v, -1, axis=0) + roll(v, 1, axis=1) + roll(v, -1, axis=1)) }\n"
        "v = u; for i := range 20 { v = step(v) }; out = v",
        lambda d: dict(u=d.normal(d.big(8192), 4096)), diffuse),
}
