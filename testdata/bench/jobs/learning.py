"""Norms, losses and their gradients, as a NumPy user would first type them."""
from .job import Array, Job, Library, jax, plain

JOBS: dict[str, Job] = {}


def layer_norm_gradient(xp: Library, x: Array, g: Array, dy: Array) -> tuple[Array, ...]:
    centred = x - x.mean(1, keepdims=True)
    sd = xp.sqrt((centred**2).mean(1, keepdims=True) + 1e-5)
    xhat = centred / sd
    dxhat = dy * g
    dx = (dxhat - dxhat.mean(1, keepdims=True) - xhat * (dxhat * xhat).mean(1, keepdims=True)) / sd
    return dx, (dy * xhat).sum(0), dy.sum(0)


JOBS["layer_norm_gradient"] = plain("x[b,n], g[n], dy[b,n] -> dx[b,n], dg[n], db[n]", """
centred = x - x.mean(axis=1, keepdims=True)
sd = sqrt((centred**2).mean(axis=1, keepdims=True) + 1e-5)
xhat = centred / sd
dxhat = dy * g
dx = (dxhat - dxhat.mean(axis=1, keepdims=True) - xhat * (dxhat * xhat).mean(axis=1, keepdims=True)) / sd
dg = (dy * xhat).sum(axis=0)
db = dy.sum(axis=0)
""", lambda d: dict(x=d.normal(d.big(65536), 768), g=d.normal(768), dy=d.normal(d.big(65536), 768)),
    layer_norm_gradient)


def rms_norm(xp: Library, x: Array, skip: Array, w: Array) -> tuple[Array, ...]:
    h = x + skip
    v = h.astype("f4")
    return h, (v / xp.sqrt((v**2).mean(-1, keepdims=True) + 1e-6)).astype(x.dtype) * w


def rms_norm_torch(t: Library, x: Array, skip: Array, w: Array) -> tuple[Array, ...]:
    h = x + skip
    v = h.float()
    return h, (v * t.rsqrt(v.pow(2).mean(-1, keepdim=True) + 1e-6)).half() * w


JOBS["rms_norm_f16"] = Job("x[t,n], skip[t,n], w[n] -> h[t,n], y[t,n]", """
h = x + skip
v = h.astype(float32)
y = (v / sqrt(mean(v**2, axis=-1, keepdims=True) + 1e-6)).astype(float16) * w
""", lambda d: dict(x=d.normal(4, d.big(4096), 5120, dtype="f2"), skip=d.normal(4, d.big(4096), 5120, dtype="f2"),
                    w=d.normal(5120, dtype="f2")), rms_norm, rms_norm_torch)


def batch_norm(xp: Library, x: Array, g: Array, b: Array) -> tuple[Array, ...]:
    mu, v = x.mean((0, 2, 3)), x.var((0, 2, 3))
    y = (x - mu[:, None, None]) / xp.sqrt(v[:, None, None] + 1e-5)
    return xp.maximum(y * g[:, None, None] + b[:, None, None], 0), mu, v


def batch_norm_torch(t: Library, x: Array, g: Array, b: Array) -> tuple[Array, ...]:
    v, mu = t.var_mean(x, (0, 2, 3), correction=0)
    y = (x - mu[:, None, None]) * t.rsqrt(v[:, None, None] + 1e-5)
    return t.relu(y * g[:, None, None] + b[:, None, None]), mu, v


JOBS["batch_norm"] = Job("x[n,c,h,w], g[c], b[c] -> out[n,c,h,w], mu[c], v[c]", """
mu = x.mean(axis=(0, 2, 3))
v = x.var(axis=(0, 2, 3))
y = (x - mu[:, None, None]) / sqrt(v[:, None, None] + 1e-5)
out = maximum(y * g[:, None, None] + b[:, None, None], 0)
""", lambda d: dict(x=d.uniform(d.big(256), 64, 56, 56, low=-1, high=3), g=d.normal(64), b=d.normal(64)),
    batch_norm, batch_norm_torch)


def group_norm(xp: Library, x: Array, g: Array, b: Array) -> Array:
    groups = x.reshape(len(x), 8, -1)
    y = (groups - groups.mean(2, keepdims=True)) / xp.sqrt(groups.var(2, keepdims=True) + 1e-5)
    return y.reshape(x.shape) * g.reshape(1, -1, 1, 1) + b.reshape(1, -1, 1, 1)


JOBS["group_norm"] = Job("x[n,c,h,w], g[c], b[c] -> out[n,c,h,w]", """
groups = x.reshape(n, 8, -1)
y = (groups - groups.mean(axis=2, keepdims=True)) / sqrt(groups.var(axis=2, keepdims=True) + 1e-5)
out = y.reshape(n, c, h, w) * g.reshape(1, c, 1, 1) + b.reshape(1, c, 1, 1)
""", lambda d: dict(x=d.normal(d.big(384), 128, 32, 32), g=d.normal(128), b=d.normal(128)),
    group_norm, lambda t, x, g, b: t.nn.functional.group_norm(x, 8, g, b))

JOBS["instance_norm"] = Job(
    "x[h,w,c] -> out[h,w,c]", "out = (x - x.mean(axis=(0, 1))) / (x.std(axis=(0, 1)) + 1e-5)",
    lambda d: dict(x=d.normal(d.big(96), 111, 111, 48)),
    lambda xp, x: (x - x.mean((1, 2), keepdims=True)) / (x.std((1, 2), keepdims=True) + 1e-5),
    lambda t, x: (x - x.mean((1, 2), keepdim=True)) / (x.std((1, 2), correction=0, keepdim=True) + 1e-5))

JOBS["standardise_f64"] = Job(
    "x[n,d] -> out[n,d]", "z = (x - mean(x, axis=0)) / std(x, axis=0, ddof=1); out = clip(z, -3, 3)",
    lambda d: dict(x=d.normal(d.big(1_000_003), 37, dtype="f8")),
    lambda xp, x: xp.clip((x - x.mean(0)) / x.std(0, ddof=1), -3, 3),
    lambda t, x: ((x - x.mean(0)) / x.std(0)).clamp(-3, 3), tolerance=1e-11)


def clip_gradients(xp: Library, gw: Array, gb: Array, limit: float) -> tuple[Array, ...]:
    total = xp.sqrt((gw**2).sum() + (gb**2).sum())
    scale = (limit / (total + 1e-6)).clip(None, 1)
    return gw * scale, gb * scale


JOBS["clip_by_norm"] = plain("gw[m,n], gb[n], limit -> w[m,n], b[n]", """
total = sqrt(sum(gw**2) + sum(gb**2))
scale = minimum(1, limit / (total + 1e-6))
w = gw * scale
b = gb * scale
""", lambda d: dict(gw=d.normal(d.big(14336), 4096), gb=d.normal(4096), limit=1.0), clip_gradients)


def rotate_half(xp: Library, q: Array, c: Array, s: Array) -> Array:
    half = q.shape[-1] // 2
    return q * c[:, None] + xp.concatenate((-q[..., half:], q[..., :half]), -1) * s[:, None]


JOBS["rotate_half_f16"] = plain("q[t,h,d], c[t,d], s[t,d] -> out[t,h,d]", """
rotated = concatenate((-q[..., d//2:], q[..., :d//2]), axis=-1)
out = q * c[:, None] + rotated * s[:, None]
""", lambda d: dict(q=d.normal(8, d.big(4096), 32, 96, dtype="f2"), c=d.uniform(d.big(4096), 96, dtype="f2"),
                    s=d.uniform(d.big(4096), 96, dtype="f2")), rotate_half)


def log_softmax(xp: Library, x: Array) -> Array:
    z = x - x.max(1, keepdims=True)
    return z - xp.log(xp.exp(z).sum(1, keepdims=True))


JOBS["cross_entropy"] = Job("logits[b,v], labels[b] -> loss", """
z = logits - logits.max(axis=1, keepdims=True)
logp = z - log(exp(z).sum(axis=1, keepdims=True))
loss = -mean(logp[arange(b), labels])
""", lambda d: dict(logits=d.normal(d.big(2048), 50257), labels=d.below(50257, d.big(2048), dtype="i8")),
    lambda xp, logits, labels: -log_softmax(xp, logits)[xp.arange(len(labels)), labels].mean(),
    lambda t, logits, labels: t.nn.functional.cross_entropy(logits, labels))


def cross_entropy_gradient(xp: Library, logits: Array, labels: Array) -> Array:
    p = xp.exp(logits - logits.max(1, keepdims=True))
    p = p / p.sum(1, keepdims=True)
    return (p - (xp.arange(p.shape[1]) == labels[:, None])) / len(p)


def cross_entropy_gradient_torch(t: Library, logits: Array, labels: Array) -> Array:
    hot = t.arange(logits.shape[1], device=logits.device) == labels[:, None]
    return (logits.softmax(1) - hot.float()) / len(logits)


JOBS["cross_entropy_gradient"] = Job("logits[b,v], labels[b] -> grad[b,v]", """
p = exp(logits - logits.max(axis=1, keepdims=True))
p /= p.sum(axis=1, keepdims=True)
grad = (p - (arange(v) == labels[:, None])) / b
""", lambda d: dict(logits=d.normal(d.big(65536), 1000), labels=d.below(1000, d.big(65536), dtype="i8")),
    cross_entropy_gradient, cross_entropy_gradient_torch)


def kl_divergence(xp: Library, student: Array, teacher: Array) -> Array:
    logp, logq = log_softmax(xp, teacher / 2), log_softmax(xp, student / 2)
    return (xp.exp(logp) * (logp - logq)).sum(1).mean()


def kl_divergence_torch(t: Library, student: Array, teacher: Array) -> Array:
    logp, logq = (teacher / 2).log_softmax(1), (student / 2).log_softmax(1)
    return t.nn.functional.kl_div(logq, logp, reduction="batchmean", log_target=True)


def kl_divergence_jax(xp: Library, student: Array, teacher: Array) -> Array:
    logp, logq = jax().nn.log_softmax(teacher / 2), jax().nn.log_softmax(student / 2)
    return (xp.exp(logp) * (logp - logq)).sum(1).mean()


JOBS["kl_divergence"] = Job("student[b,v], teacher[b,v] -> loss", """
func log_softmax(x) { return x - logsumexp(x, axis=1, keepdims=True) }
logp = log_softmax(teacher / 2)
logq = log_softmax(student / 2)
loss = mean(sum(exp(logp) * (logp - logq), axis=1))
""", lambda d: dict(student=d.normal(d.big(2048), 32000), teacher=d.normal(d.big(2048), 32000)),
    kl_divergence, kl_divergence_torch, kl_divergence_jax)


def cosine_loss(xp: Library, a: Array, b: Array) -> Array:
    u = a / xp.linalg.norm(a, axis=1, keepdims=True)
    v = b / xp.linalg.norm(b, axis=1, keepdims=True)
    return (1 - (u * v).sum(1)).mean()


JOBS["cosine_loss"] = Job("a[n,d], b[n,d] -> loss", """
u = a / norm(a, axis=1, keepdims=True)
v = b / norm(b, axis=1, keepdims=True)
loss = mean(1 - sum(u * v, axis=1))
""", lambda d: dict(a=d.normal(d.big(200_000), 300), b=d.normal(d.big(200_000), 300)),
    cosine_loss, lambda t, a, b: (1 - t.nn.functional.cosine_similarity(a, b)).mean())
