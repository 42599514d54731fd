cart?.wheel.size;
make?.().size;
(cart?.wheel).size;
