# The Fortran reader compares subscripts with the polynomials of the C reader, which is a program of its own.
$(BUILD)/libsource.a: $(BUILD)/source/facts/polynomial.o
