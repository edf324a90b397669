name: item_mean
