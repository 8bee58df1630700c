      PARAMETER (N = 1000)
      COMMON /DATA/ A(N), G(30, N)
      COMMON /SPARE/ W
