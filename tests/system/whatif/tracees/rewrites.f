C     Marked as rewrites.c is.
      PROGRAM FIXED
      DOUBLE PRECISION A(24,24), B(24,24)
      CHARACTER*8 WORD
      DATA A, B /576*1.5D0, 576*0.3D0/, WORD /'7'/
      IF (IARGC() .GT. 0) CALL GETARG(1, WORD)
      READ (WORD, *) N
      DO 10 I = 2, N !/= skew 2, tile 4
      DO 10 J = 2, N - 1
C     A remark keeps its column.
         B(I,J) = B(I,J) + A(I,J) / 3 + A(I-1,J+1) * 0.25D0 + B(I,J-1) *
     &            0.125D0
   10 A(I,J) = (A(I-1,J+1) + A(I,J-1)) / 3
      WRITE (*, '(2Z17)') ((A(I,J), B(I,J), I = 1, 24), J = 1, 24)
      END
