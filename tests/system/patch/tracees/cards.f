C     Fixed form, in a file of its own.
      SUBROUTINE CARDS(N)
      IMPLICIT DOUBLE PRECISION (A-H, O-Z)
      DIMENSION WORK(2000000)
      ENERGY = 0
      VIRIAL = 0
      DO 10 I = 1, N !/= terms
        TEMPERATURE = SIN(DBLE(I))
        WORK(I) = COS(DBLE(I))
        ENERGY = ENERGY + TEMPERATURE * WORK(I) * TEMPERATURE * WORK(I)
C       A comment between the lines of a statement.
     &    / 3
        VIRIAL = VIRIAL + TEMPERATURE - WORK(I)                         CARD0013
   10 CONTINUE
      PRINT *, ENERGY, VIRIAL, WORK(N)
      END
