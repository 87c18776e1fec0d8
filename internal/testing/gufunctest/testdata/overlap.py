"""Outputs that share memory with inputs, and get what they would in memory of their own."""
import numpy as np

from kernels import Kernels
from operands import array, literal

kernel = Kernels()

matmul = kernel("matmul", "(m,n),(n,p)->(m,p); a, b -> c", "c = a @ b", np.matmul)
for x in literal([[1, 2], [3, 4]], "f"), array("f", 300, 2, 2), array("f", 2, 70, 70):
    matmul(x, x, c=x)
x = array("f", 300, 2, 2)
matmul(x[:-1], x[0], c=x[1:])

reverse = kernel("reverse", "x[n] -> y[n]", "for i := range n { y[i] = x[n-1-i] }", np.flip)
x = array("f", 70, 100)
reverse(x, y=x)
reverse(x[:, :50], y=x[:, 50:])

# The zeros that the output starts as must not reach the input.
kernel("accumulate", "x[n] -> y[n]", "for i := range n { for range 2 { y[i] += x[i] } }", lambda x: 2 * x)(x, y=x)
kernel("center", "x[n] -> y[n]", "y = n*x - sum(x)", lambda x: len(x) * x - x.sum())(x[::-1], y=x)
kernel("add_reversed", "x[n], y[n] -> y[n]", "y += x[::-1]", lambda x, y: y + x[::-1])(x, x)

x = array("f", 2, 70, 70)
kernel("transpose", "a[m,n] -> b[n,m]", "b = a.T", np.transpose)(x, b=x)
kernel("row_sums", "a[m,n] -> y[m]", "y = a.sum(axis=1)", lambda a: a.sum(1))(x, y=x[:, -1])

x = array("i", 1000, low=0, high=999)
kernel("look_up", "table[k], i -> out", "out = table[i]", lambda table, i: table[i])(x, x, out=x)
