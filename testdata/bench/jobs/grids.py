"""Pooling, stencils and iterations on images and grids, as a NumPy user would first type them."""
from .job import Array, Job, Library, jax, plain, windows

JOBS: dict[str, Job] = {}

JOBS["total_variation"] = Job(
    "x[c,h,w] -> out", "out = abs(diff(x, axis=1)).sum() + abs(diff(x, axis=2)).sum()",
    lambda d: dict(x=d.uniform(16, 3, d.big(1080), 1920)),
    lambda xp, x: abs(xp.diff(x, axis=2)).sum((1, 2, 3)) + abs(xp.diff(x, axis=3)).sum((1, 2, 3)),
    lambda t, x: x.diff(dim=2).abs().sum((1, 2, 3)) + x.diff(dim=3).abs().sum((1, 2, 3)))

JOBS["max_pool"] = Job(
    "x[h,w] -> out[p,q]", "out = sliding_window_view(x, (3, 3))[::2, ::2].max(axis=(2, 3))",
    lambda d: dict(x=d.normal(d.big(128), 64, 113, 113)),
    lambda xp, x: windows(xp, x, (3, 3), (2, 3))[:, :, ::2, ::2].max((4, 5)),
    lambda t, x: t.nn.functional.max_pool2d(x, 3, 2),
    lambda xp, x: jax().lax.reduce_window(x, -xp.inf, jax().lax.max, (1, 1, 3, 3), (1, 1, 2, 2), "VALID"))

JOBS["upsample"] = Job(
    "x[c,h,w], skip[c,p,q] -> out[c,p,q]", "out = repeat(repeat(x, 2, axis=1), 2, axis=2) + skip",
    lambda d: dict(x=d.normal(4, d.big(256), 100, 152), skip=d.normal(4, d.big(256), 200, 304)),
    lambda xp, x, skip: xp.repeat(xp.repeat(x, 2, 2), 2, 3) + skip,
    lambda t, x, skip: t.nn.functional.interpolate(x, scale_factor=2) + skip)


def pixel_shuffle(xp: Library, x: Array) -> Array:
    n, c, h, w = x.shape
    return x.reshape(n, c // 4, 2, 2, h, w).transpose(0, 1, 4, 2, 5, 3).reshape(n, c // 4, h * 2, w * 2)


JOBS["pixel_shuffle"] = Job(
    "x[c,h,w] -> out[k,p,q]",
    "out = x.reshape(c // 4, 2, 2, h, w).transpose(0, 3, 1, 4, 2).reshape(c // 4, h * 2, w * 2)",
    lambda d: dict(x=d.normal(8, 64, d.big(270), 480)), pixel_shuffle, lambda t, x: t.pixel_shuffle(x, 2))


def laplacian(u: Array) -> Array:
    return u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]


def with_interior(xp: Library, u: Array, interior: Array) -> Array:
    """A copy of u with another interior, as each library writes that."""
    if xp.__name__ == "jax.numpy":
        return u.at[1:-1, 1:-1].set(interior)
    out = u.clone() if xp.__name__ == "torch" else u.copy()
    out[1:-1, 1:-1] = interior
    return out


JOBS["heat_step_f64"] = plain("u[h,w], alpha -> out[h,w]", """
out = u.copy()
out[1:-1, 1:-1] = u[1:-1, 1:-1] + alpha * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1])
""", lambda d: dict(u=d.normal(d.big(6001), 6001, dtype="f8"), alpha=0.2),
    lambda xp, u, alpha: with_interior(xp, u, u[1:-1, 1:-1] + alpha * laplacian(u)), tolerance=1e-13)


def sobel(xp: Library, p: Array) -> Array:
    across = p[:, :, 2:] - p[:, :, :-2]
    down = p[:, 2:] - p[:, :-2]
    gx = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    gy = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    return xp.sqrt(gx**2 + gy**2)


JOBS["sobel"] = Job("image[h,w] -> out[h,w]", """
p = pad(image, 1, mode='edge')
across = p[:, 2:] - p[:, :-2]
down = p[2:] - p[:-2]
gx = across[:-2] + 2 * across[1:-1] + across[2:]
gy = down[:, :-2] + 2 * down[:, 1:-1] + down[:, 2:]
out = sqrt(gx**2 + gy**2)
""", lambda d: dict(image=d.uniform(8, d.big(2160), 3840)),
    lambda xp, image: sobel(xp, xp.pad(image, ((0, 0), (1, 1), (1, 1)), mode="edge")),
    lambda t, image: sobel(t, t.nn.functional.pad(image, (1, 1, 1, 1), mode="replicate")))


def lives(xp: Library, board: Array) -> Array:
    rows = board + xp.roll(board, 1, 0) + xp.roll(board, -1, 0)
    near = rows + xp.roll(rows, 1, 1) + xp.roll(rows, -1, 1) - board
    return (near == 3) | ((board == 1) & (near == 2))


JOBS["life_u8"] = Job("board[h,w] -> out[h,w]", """
rows = board + roll(board, 1, axis=0) + roll(board, -1, axis=0)
near = rows + roll(rows, 1, axis=1) + roll(rows, -1, axis=1) - board
out = ((near == 3) | ((board == 1) & (near == 2))).astype(uint8)
""", lambda d: dict(board=d.below(2, d.big(8192), 16384, dtype="u1")),
    lambda xp, board: lives(xp, board).astype("u1"), lambda t, board: lives(t, board).to(t.uint8))


def correlate(p: Array, k: Array) -> Array:
    h, w = p.shape[1] - 2, p.shape[2] - 2
    return sum(k[i, j] * p[:, i:i + h, j:j + w] for i in range(3) for j in range(3))


JOBS["filter_3x3"] = Job("image[h,w], k[3,3] -> out[h,w]", """
p = pad(image, 1, mode='reflect')
total = zeros_like(image)
for i := range 3 {
    for j := range 3 { total += k[i, j] * p[i:i+h, j:j+w] }
}
out = total
""", lambda d: dict(image=d.normal(48, d.big(1000), 1000), k=d.normal(3, 3)),
    lambda xp, image, k: correlate(xp.pad(image, ((0, 0), (1, 1), (1, 1)), mode="reflect"), k),
    lambda t, image, k: correlate(t.nn.functional.pad(image, (1, 1, 1, 1), mode="reflect"), k))


def jacobi(xp: Library, u: Array, f: Array, steps: int) -> Array:
    for _ in range(steps):
        u = with_interior(xp, u, 0.25 * (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - f[1:-1, 1:-1]))
    return u


JOBS["jacobi"] = plain("u[h,w], f[h,w], steps -> out[h,w]", """
v = u.copy()
for i := range steps {
    v[1:-1, 1:-1] = 0.25 * (v[2:, 1:-1] + v[:-2, 1:-1] + v[1:-1, 2:] + v[1:-1, :-2] - f[1:-1, 1:-1])
}
out = v
""", lambda d: dict(u=d.normal(d.big(4098), 4098 * 2), f=d.normal(d.big(4098), 4098 * 2), steps=10), jacobi)


def wave(xp: Library, u0: Array, u1: Array, c: float) -> Array:
    before, u = u0, u1
    for _ in range(8):
        lap = xp.roll(u, 1, 0) + xp.roll(u, -1, 0) + xp.roll(u, 1, 1) + xp.roll(u, -1, 1) - 4 * u
        before, u = u, 2 * u - before + c * lap
    return u


JOBS["wave"] = plain("u0[h,w], u1[h,w], c -> out[h,w]", """
before, u = u0, u1
for i := range 8 {
    lap = roll(u, 1, axis=0) + roll(u, -1, axis=0) + roll(u, 1, axis=1) + roll(u, -1, axis=1) - 4 * u
    before, u = u, 2 * u - before + c * lap
}
out = u
""", lambda d: dict(u0=d.normal(d.big(5000), 5000), u1=d.normal(d.big(5000), 5000), c=0.25), wave)


def mandelbrot(xp: Library, cx: Array, cy: Array, steps: int) -> Array:
    x, y = xp.zeros_like(cx), xp.zeros_like(cy)
    count = xp.zeros_like(cx, dtype=xp.int32)
    for _ in range(steps):
        inside = x * x + y * y <= 4
        x, y = xp.where(inside, x * x - y * y + cx, x), xp.where(inside, 2 * x * y + cy, y)
        count = count + inside
    return count


JOBS["mandelbrot"] = plain("cx[h,w], cy[h,w], steps -> out[h,w]", """
x = zeros_like(cx)
y = zeros_like(cy)
count = zeros((h, w), dtype=int32)
for i := range steps {
    inside = x*x + y*y <= 4
    x, y = where(inside, x*x - y*y + cx, x), where(inside, 2*x*y + cy, y)
    count += inside
}
out = count
""", lambda d: dict(cx=d.uniform(d.big(6000), 6000, low=-2, high=1), cy=d.uniform(d.big(6000), 6000, low=-1, high=1),
                    steps=12), mandelbrot)
