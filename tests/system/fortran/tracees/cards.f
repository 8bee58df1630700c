C     Fixed form: labels, continuation marks, card numbers and blanks.
      PROGRAM CARDS
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      INCLUDE 'cards.inc'
      DIMENSION B(N)
      CUBE(X) = X * X * X
      M = N - IARGC()
      DO 10 I = 1, M ! parallel
         A(I) = MOD(I * 37, 101)                                        CARD0010
   10 CONTINUE
      DO20I=1,M ! parallel private(t)
         T = A(I)
c        a comment between the lines
     &       + 1
   20 B(I) = CUBE(T)
      TO TAL = 0
      DO 30, I = 1, M ! reduction reduction(+:total)
         IF (A(I) .LT. 10.D0) GO TO 30
         TOTAL = TOTAL + B(I)
   30 CONTINUE
      DO 40 J = 1, M ! parallel private(i)
      DO 40 I = 1, 30 ! no-pragma
   40 G(I, J) = A(J) * I
      DO 50 I = 2, M ! dependent
	B(I) = B(I) +
	1 B(I - 1) / 2
   50 CONTINUE
      DO 60 I = 1, M ! no-pragma
         W = A(I)
         CALL STORE(B(I))
   60 CONTINUE
      DO 70 I = 1, M ! unsafe
         IF (A(I)) 80, 70, 65
   65    A(I) = 1
   70 CONTINUE
   80 PRINT *, (TOTAL), B(M), G(30, M), A(M)
      END

      SUBROUTINE STORE(X)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      COMMON /SPARE/ V
      X = X + V
      END
