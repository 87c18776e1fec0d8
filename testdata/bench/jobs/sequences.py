"""Scans, windows and iterations on vectors, as a NumPy user would first type them."""
from .job import Array, Job, Library, jax, plain, running_max, windows

JOBS: dict[str, Job] = {}

JOBS["window_mean"] = Job(
    "x[n], width -> out[m]", "out = sliding_window_view(x, width).mean(axis=-1)",
    lambda d: dict(x=d.normal(d.big(500), 100_003), width=15),
    lambda xp, x, width: windows(xp, x, width, 1).mean(-1),
    lambda t, x, width: x.unfold(1, width, 1).mean(-1),
    lambda xp, x, width: jax().lax.reduce_window(x, 0.0, jax().lax.add, (1, width), (1, 1), "VALID") / width)


def returns(xp: Library, reward: Array, rate: float) -> Array:
    discount = rate ** xp.arange(reward.shape[1], dtype=reward.dtype)
    return (reward * discount)[:, ::-1].cumsum(1)[:, ::-1] / discount


def returns_torch(t: Library, reward: Array, rate: float) -> Array:
    discount = rate ** t.arange(reward.shape[1], dtype=reward.dtype, device=reward.device)
    return (reward * discount).flip(1).cumsum(1).flip(1) / discount


JOBS["discounted_returns"] = Job("reward[n], rate -> out[n]", """
discount = rate ** arange(n).astype(float32)
out = cumsum((reward * discount)[::-1])[::-1] / discount
""", lambda d: dict(reward=d.normal(d.big(60_000), 1000), rate=1 - 2**-9), returns, returns_torch)


def offsets(xp: Library, ends: Array) -> tuple[Array, ...]:
    return xp.concatenate((xp.zeros_like(ends[:1]), ends[:-1])), ends[-1]


JOBS["offsets_i32"] = Job("counts[n] -> starts[n], total", """
ends = cumsum(counts)
starts = concatenate(([0], ends[:-1]))
total = ends[-1]
""", lambda d: dict(counts=d.below(100, d.big(50_000_000))),
    lambda xp, counts: offsets(xp, counts.cumsum(dtype="i8")), lambda t, counts: offsets(t, counts.cumsum(0)))


def drawdown(xp: Library, change: Array) -> Array:
    price = xp.exp(change.cumsum(1))
    peak = jax().lax.cummax(price, 1) if xp.__name__ == "jax.numpy" else running_max(xp, price)
    return (1 - price / peak).max(1)


def drawdown_torch(t: Library, change: Array) -> Array:
    price = change.cumsum(1).exp()
    return (1 - price / price.cummax(1).values).amax(1)


JOBS["drawdown"] = Job("change[paths,days] -> worst[paths]", """
price = exp(cumsum(change, axis=1))
peak = maximum.accumulate(price, axis=1)
worst = max(1 - price / peak, axis=1)
""", lambda d: dict(change=d.uniform(d.big(25_000), 2520, low=-0.02, high=0.02)), drawdown, drawdown_torch)

JOBS["summed_area"] = plain(
    "image[h,w] -> out[h,w]", "out = image.cumsum(axis=0).cumsum(axis=1)",
    lambda d: dict(image=d.uniform(24, d.big(1080), 1920)), lambda xp, image: image.cumsum(1).cumsum(2))


def sinkhorn(xp: Library, cost: Array, a: Array, b: Array) -> Array:
    k = xp.exp(-cost / 0.5)
    v = xp.ones_like(b)
    for _ in range(5):
        u = a / (k @ v)
        v = b / (k.T @ u)
    return u[:, None] * k * v


JOBS["sinkhorn"] = plain("cost[m,n], a[m], b[n] -> plan[m,n]", """
k = exp(-cost / 0.5)
u = ones_like(a)
v = ones_like(b)
for i := range 5 {
    u = a / (k @ v)
    v = b / (k.T @ u)
}
plan = u[:, None] * k * v
""", lambda d: dict(cost=d.uniform(d.big(8000), 6000), a=d.uniform(d.big(8000), low=1, high=2),
                    b=d.uniform(6000, low=1, high=2)), sinkhorn)


def conjugate_gradient(xp: Library, b: Array, steps: int) -> Array:
    x, r, p = xp.zeros_like(b), b, b
    rr = r @ r
    for _ in range(steps):
        ap = 2.5 * p - xp.roll(p, 1) - xp.roll(p, -1)
        alpha = rr / (p @ ap)
        x = x + alpha * p
        r = r - alpha * ap
        rr, before = r @ r, rr
        p = r + rr / before * p
    return x


JOBS["conjugate_gradient"] = plain("b[n], steps -> out[n]", """
func apply(p) { return 2.5 * p - roll(p, 1) - roll(p, -1) }
x = zeros_like(b)
r = b.copy()
p = r.copy()
rr = r @ r
for i := range steps {
    ap = apply(p)
    alpha = rr / (p @ ap)
    x += alpha * p
    r -= alpha * ap
    rr, before = r @ r, rr
    p = r + rr / before * p
}
out = x
""", lambda d: dict(b=d.normal(d.big(30_000_000)), steps=6), conjugate_gradient, tolerance=1e-4)
