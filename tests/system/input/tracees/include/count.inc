  integer, parameter :: count = 3000
