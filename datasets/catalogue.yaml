datasets: {}
