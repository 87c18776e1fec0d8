"""Linear algebra on stacks of matrices and vectors."""
import numpy as np

from kernels import Kernels
from operands import Array, array, literal

kernel = Kernels()

PRODUCT = "(m,n),(n,p)->(m,p); a, b -> c"

matmul = kernel("matmul", PRODUCT, "c = a @ b", np.matmul)
a, b = array("f", 1001, 2, 4), array("f", 1001, 4, 5)
matmul(a, b)
for count in 0, 1, 127, 128, 129, 255, 256, 257:  # either side of a block
    matmul(a[:count], b[:count])
matmul(a[0], b[0])
matmul(a[1:], b[:-1])
matmul(a[::2], b[::-2])
matmul(a[:70, ::-1, ::-1], b[:70, ::-1])
matmul(a[:70, :, 1:], b[:70, 1:, 1:])
matmul(a, b[7])
matmul(a[:9, None], b[None, :31])
matmul(a[:70, :1].broadcast_to(70, 2, 4), b[3].broadcast_to(70, 4, 5))
matmul(array("f", 300, 4, 2).transpose(0, 2, 1), array("f", 5, 4, 300).transpose(2, 1, 0))
matmul(a[:300], b[:300], c=array("f", 302, 2, 5)[1:-1])
matmul(a[:70], b[:70], c=array("d", 70, 6, 4)[::-1, 1:, ::2].transpose(0, 2, 1))
matmul(array("f", 2, 4, 70), array("f", 4, 5, 70), axis=(0, 1))
matmul(array("f", 4, 70, 2), array("f", 5, 70, 4), axis=(2, 0))
matmul(array("f", 300, 3, 3)[1:], array("f", 300, 3, 3, seed=1)[1:])  # 36 bytes in, so not aligned for vectors
matmul(array("d", 70, 8, 8), array("d", 70, 8, 8, seed=1))
matmul(array("e", 301, 3, 3)[1:], array("e", 300, 3, 1))
matmul(array("b", 300, 3, 5), array("b", 300, 5, 3))  # the sums wrap
matmul(array("i", 70, 1, 1), array("f", 70, 1, 1))
matmul(array("F", 70, 2, 2), array("F", 70, 2, 2, seed=1))
for count, m, n, p in (40, 9, 9, 9), (3, 33, 17, 31), (1, 130, 70, 90), (2, 2, 5000, 3), (3, 2, 0, 5), (3, 0, 4, 5):
    matmul(array("f", count, m, n), array("f", count, n, p, seed=1))

for name, body in {
    "matmul_by_loops": """
        for i := range m {
            for j := range p {
                s = 0
                for k := range n { s += a[i,k] * b[k,j] }
                c[i,j] = s
            }
        }""",
    "matmul_by_slices": "for i := range m { for j := range p { c[i,j] = (a[i,:] * b[:,j]).sum() } }",
    "matmul_by_rows": "for i := range len(a) { for k := range a.shape[1] { c[i] += a[i][k] * b[k] } }",
    "matmul_by_broadcasting": "c = (a[:, :, None] * b[None]).sum(axis=1)",
}.items():
    product = kernel(name, PRODUCT, body, np.matmul)
    product(a, b)
    product(array("f", 3, 19, 40), array("f", 40, 35), c=array("f", 3, 19, 35))

matvec = kernel("matvec", "a[m,n], x[n] -> y[m]", "y = a @ x", np.matmul)
for count, m, n in (300, 3, 3), (50, 20, 33), (2, 300, 1000), (1, 3, 100_003), (1, 20_001, 3):
    matvec(array("f", count, m, n), array("f", count, n))
matvec(array("f", 3, 257, 70).transpose(0, 2, 1), array("f", 257)[::-1])

kernel("vecmat", "x[m], a[m,n] -> y[n]", "y = dot(x, a)", np.dot)(array("i", 7, 1, 40), array("i", 3, 40, 50))
kernel("gram", "a[m,n] -> g[n,n]", "g = a.T @ a", lambda a: a.T @ a)(array("f", 5, 100, 6))
quadratic_form = kernel("quadratic_form", "x[n], a[n,n] -> out", "out = x @ a @ x", lambda x, a: x @ a @ x)
quadratic_form(array("d", 300, 4), array("d", 4, 4))
quadratic_form(array("d", 2, 150), array("d", 2, 150, 150))
kernel("outer", "u[m], v[n] -> a[m,n]", "a = u[:, None] * v", np.outer)(array("f", 70, 3), array("h", 70, 5))
kernel("rank_one_update", "a[m,n], u[m], v[n] -> a[m,n]", "a -= u[:, None] * v[None, :]", lambda a, u, v: a - np.outer(u, v))(
    array("f", 70, 4, 4)[:, 1:], array("f", 70, 3), array("f", 4))

transpose = kernel("transpose", "a[m,n] -> b[n,m]", "b = a.T", np.transpose)
transpose(array("B", 301, 3, 5, low=0, high=255)[1:])
transpose(array("f", 2, 65, 131))
kernel("symmetric_part", "a[n,n] -> b[n,n]", "b = (a + a.T) / 2", lambda a: (a + a.T) / 2)(array("i", 40, 5, 5))

trace = kernel("trace", "a[n,n] -> out", "s = 0; for i := range n { s += a[i,i] }; out = s", np.trace)
for shape in (300, 4, 4), (3, 100, 100), (3, 0, 0):
    trace(array("f", *shape))
trace(array("f", 4, 70, 4), axis=(0, -1))
kernel("diagonal_matrix", "x[n] -> a[n,n]", "for i := range n { a[i,i] = x[i] }", np.diag)(array("f", 70, 3), a=array("f", 70, 3, 3))

CROSS = "a[3], b[3] -> c[3]"
u, v = array("f", 600, 3), array("f", 600, 3, seed=1)
cross = kernel("cross", CROSS, """
    c[0] = a[1]*b[2] - a[2]*b[1]
    c[1] = a[2]*b[0] - a[0]*b[2]
    c[2] = a[0]*b[1] - a[1]*b[0]""", np.cross)
cross(u, v)
cross(u[1:], array("f", 599, 4)[:, :3])
cross(array("f", 3, 300), v[0], axis=(0,))
kernel("cross_as_a_list", "(3),(3)->(3); a, b -> c", "c = [a[1]*b[2] - a[2]*b[1], a[2]*b[0] - a[0]*b[2], a[0]*b[1] - a[1]*b[0]]", np.cross)(u, v)
kernel("cross_by_index_lists", CROSS, "i = [1, 2, 0]; j = [2, 0, 1]; c = a[i]*b[j] - a[j]*b[i]", np.cross)(u, v)

kernel("determinant", "a[3,3] -> out", """
    d = 0
    for j := range 3 { d += a[0,j] * (a[1,(j+1)%3]*a[2,(j+2)%3] - a[1,(j+2)%3]*a[2,(j+1)%3]) }
    out = d""", lambda a: np.int32(round(np.linalg.det(a))))(array("i", 300, 3, 3))
kernel("move_points", "pose[4,4], x[3] -> y[3]", "y = pose[:3, :3] @ x + pose[:3, -1]", lambda pose, x: pose[:3, :3] @ x + pose[:3, -1])(
    array("f", 4, 4), u)
kernel("ridge", "a[3,3], k -> b[3,3]", "b = a + k*eye(3)", lambda a, k: a + k * np.eye(3))(array("d", 70, 3, 3), 0.5)
kernel("matrix_power", "a[3,3], k -> b[3,3]", "r = eye(3); for range k { r = r @ a }; b = r", np.linalg.matrix_power)(
    array("d", 70, 3, 3), array("i", 70, low=0, high=5))


@kernel.like("w[3], x[3] -> y[3]", """
    s = zeros((3,3))
    s[0,1] = -w[2]; s[0,2] = w[1]; s[1,2] = -w[0]
    y = (s - s.T) @ x""")
def skew_matrix(w: Array, x: Array) -> Array:
    return np.cross(w, x)


skew_matrix(array("d", 70, 3), array("d", 70, 3, seed=1))


def definite(count: int, n: int) -> Array:
    a = array("d", count, n, n, low=-2, high=2).base
    return a @ a.mT + n * np.eye(n)


cholesky = kernel("cholesky", "a[n,n] -> l[n,n]", """
    for j := range n {
        l[j,j] = sqrt(a[j,j] - sum(l[j,:j]**2))
        for i := j + 1; i < n; i++ { l[i,j] = (a[i,j] - l[i,:j] @ l[j,:j]) / l[j,j] }
    }""", np.linalg.cholesky, 1e-12)
cholesky(literal(definite(20, 3), "d"))
cholesky(literal(definite(1, 12), "d"))

kernel("back_substitution", "a[n,n], b[n] -> x[n]", "for i := n - 1; i >= 0; i-- { x[i] = (b[i] - dot(a[i,i+1:], x[i+1:])) / a[i,i] }",
       lambda a, b: np.linalg.solve(np.triu(a), b), 1e-11)(array("d", 40, 5, 5, low=1), array("d", 40, 5))

kernel("solve", "a[3,3], b[3] -> x[3]", """
    u = a.copy()
    r = b.copy()
    for k := range 3 {
        for i := range 3 {
            if i == k { continue }
            f = u[i,k] / u[k,k]
            u[i] -= f * u[k]
            r[i] -= f * r[k]
        }
    }
    for i := range 3 { x[i] = r[i] / u[i,i] }""", np.linalg.solve, 1e-11)(literal(definite(20, 3), "d"), array("d", 20, 3))
